#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include "../check.h"

/* Reads an argument for each letter, as one more decimal digit. */
static long long read_digits(const char *kinds, va_list list) {
    long long digits = 0;
    for (; *kinds; kinds++) {
        digits *= 10;
        if (*kinds == 'i') digits += va_arg(list, int);
        if (*kinds == 'l') digits += va_arg(list, long long) >> 40;
        if (*kinds == 'd') digits += (int)va_arg(list, double);
        if (*kinds == 'L') digits += (int)va_arg(list, long double);
        if (*kinds == 'p') digits += *va_arg(list, char *) - '0';
    }
    return digits;
}

static long long digits(const char *kinds, ...) {
    va_list list, copy;
    va_start(list, kinds);
    va_copy(copy, list);
    long long result = read_digits(kinds, list);
    CHECK(read_digits(kinds, copy) == result);
    va_end(copy), va_end(list);
    va_start(list, kinds);
    CHECK(read_digits(kinds, list) == result);
    va_end(list);
    return result;
}

static long long after_many(int a, int b, int c, int d, int e, int f, int g, double h, long double i, ...) {
    va_list list;
    va_start(list, i);
    long long result = read_digits("idL", list);
    va_end(list);
    return result + 1000 * (a + b + c + d + e + f + g + h + i);
}

static int next(va_list *list) { return va_arg(*list, int); }

static int through_pointer(int first, ...) {
    struct { va_list list; } holder;
    va_start(holder.list, first);
    va_arg(holder.list, int);
    int second = next(&holder.list), third = va_arg(holder.list, int);
    va_end(holder.list);
    return 10 * second + third;
}

static int prints(const char *expected, const char *format, ...) {
    char text[100];
    va_list list;
    va_start(list, format);
    vsnprintf(text, sizeof text, format, list);
    va_end(list);
    return strcmp(text, expected) == 0;
}

int main(void) {
    long long (*pointer)(const char *, ...) = digits;
    CHECK(digits("") == 0 && digits("ildLp", 1, 2ll << 40, 3.0, 4.0L, "5") == 12345);
    CHECK(digits("iiid", (char)1, (short)2, (_Bool)9, 4.0f) == 1214);
    CHECK(digits("iiiiiiiii", 1, 2, 3, 4, 5, 6, 7, 8, 9) == 123456789);
    CHECK(pointer("dddddddddd", 1., 2., 3., 4., 5., 6., 7., 8., 9., 1.) == 1234567891);
    CHECK(digits("iiiiiiLiL", 1, 2, 3, 4, 5, 6, 7.0L, 8, 9.0L) == 123456789);
    CHECK(after_many(1, 1, 1, 1, 1, 1, 1, 1, 1, 4, 5.0, 6.0L) == 9456);
    CHECK(through_pointer(0, 1, 2, 3) == 23);
    CHECK(prints("-1 2.5 x 3.5 1 2 3 4", "%d %g %s %Lg %d %d %d %d", (signed char)-1, 2.5f, "x", 3.5L, 1, 2, 3, 4));
    return 0;
}
