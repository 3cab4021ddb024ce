#include "../check.h"

#define KIND(x) _Generic(x, char: 1, signed char: 2, unsigned char: 3, int: 4, long: 5, long long: 6, \
                         char *: 7, const char *: 8, int (*)(void): 9, struct tag: 10, default: 0)
struct tag { int n; };
static int one(void) { return 1; }
static int two(void) { return 2; }

int main(void) {
    const int constant = 0;
    const char fixed[] = "a";
    struct tag tagged = {0};
    char c = 0;
    int a = 0, b = 0;
    CHECK(KIND(c) == 1 && KIND((signed char)c) == 2 && KIND((unsigned char)c) == 3);
    CHECK(KIND('a') == 4 && KIND(+c) == 4 && KIND(c++) == 1 && KIND(constant) == 4 && KIND((const int)1) == 4);
    CHECK(KIND(1l) == 5 && KIND(1ll) == 6 && KIND(1u) == 0);
    CHECK(KIND("a") == 7 && KIND(fixed) == 8 && KIND(one) == 9 && KIND(tagged) == 10);
    CHECK(_Generic(1.0, default: one, double: two)() == 2);
    _Generic(c, char: a, default: b) = 5;
    CHECK(a == 5 && b == 0 && c == 0);
    _Static_assert(_Generic(1.0f, float: 1, default: 0), "a selected constant is a constant");
    return 0;
}
