#include <stdio.h>
#include <stdlib.h>

int falls_off(int n) {
    if (n)
        return 1;
} // warning: control reaches the end of a function

int never_does(int n) {
    for (;;)
        if (n++)
            return 1;
}

int ends_the_program(void) { abort(); }

void log_line(int level, const char *format, ...) __attribute__((format(printf, 2, 3)));

void formats(int i, long l, double d, const char *s, size_t z, int *p) {
    printf("%d %ld %5.2f %s %zu %p %% %*d %c %hhx\n", i, l, d, s, z, (void *)p, i, i, i, i);
    printf("%d", l); // warning: format '%d' expects 'int', but the argument has type 'long'
    printf("%s", i); // warning: format '%s' expects a pointer to 'char'
    printf("%f", i); // warning: format '%f' expects 'double'
    printf("%d %d", i); // warning: format '%d' has no matching argument
    printf("%d", i, i); // warning: does not use this argument
    fprintf(stderr, "%lu", d); // warning: format '%lu' expects
    log_line(1, "%s", p); // warning: format '%s' expects
}

int *escapes(void) {
    int local = 0;
    return &local; // warning: the address of a local variable
}

int divides(int n) {
    return n / 0; // warning: division by zero
}

int shifts(int n) {
    return n << 32; // warning: the shift count is not below the width of 'int'
}

static int hidden;
inline int peeks(void) { return hidden; } // warning: 'hidden' is static, but the inline function
inline int counts(void) { static int count; return ++count; } // warning: 'count' is static
inline int may_peek(void) { return hidden; }
extern int may_peek(void);
