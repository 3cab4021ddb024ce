// gcc: gcc 12 lacks this part of C23
// flags: -std=c23
#include <stdarg.h>
#include <stddef.h>
#include "../check.h"
#include "../has_type.h"

struct pair { int a, b; };
struct pair { int a, b; };

static int only_dots(...) {
    va_list list;
    va_start(list);
    int n = va_arg(list, int);
    double x = va_arg(list, double);
    va_end(list);
    return n * x;
}

static int no_parameters() { return 1; }
static int *counter(void) { return &(static int){5}; }
static int sign(int n) { if (n > 0) return 1; if (n <= 0) return 0; unreachable(); }

int main(void) {
    struct pair outer = {1, 2};
    int n = 40, zeroed[n] = {};
    { struct pair { int a, b; } inner = outer; CHECK(inner.b == 2); }
    CHECK(only_dots(4, 1.5) == 6 && zeroed[0] == 0 && zeroed[39] == 0 && sign(n) == 1);
    CHECK(!HAS_TYPE(no_parameters, int (*)(int)) && HAS_TYPE(u8"a"[0], unsigned char));
    CHECK(++*counter() == 6 && *counter() == 6);
    static_assert((constexpr int){3} == 3 && __STDC_VERSION__ == 202311);
    return 0;
}
