#include <float.h>
#include <math.h>
#include "../check.h"
#include "../has_type.h"

#define ARITHMETIC(T)                                                           \
    do {                                                                        \
        T a = 7, b = 2, zero = 0, list[2] = {0.5, 4};                           \
        CHECK(a + b == 9 && a - b == 5 && b - a == -5 && a * b == 14);          \
        CHECK(a / b == 3.5 && 1 / b == 0.5 && 1 - a == -6 && a / list[1] == 1.75); \
        CHECK(a > b && a >= b && b < a && b <= b && a != b && !(a < a));        \
        CHECK(-a == -7 && !zero && !!a && signbit(-zero) && -zero == zero);     \
        CHECK(!signbit(0 - zero) && !signbit(-zero + 0) && signbit(zero * -1)); \
        CHECK(isinf(a / zero) && a / -zero < 0 && isnan(zero / zero));          \
        CHECK(a++ == 7 && --a == 7 && (a /= b) == 3.5 && (list[0] -= a) == -3); \
        CHECK((zero ? a : b) == 2 && (list[1] = b = a) == 3.5);                 \
    } while (0)

int main(void) {
    ARITHMETIC(float);
    ARITHMETIC(double);
    ARITHMETIC(long double);
    ARITHMETIC(_Float128);

    float big = 16777216, third = 1.0f / 3;
    double near_one = 1 + 0x1p-30, huge = 1e16, least = DBL_MIN;
    CHECK(big + 1 == big && big + 1.0 != big && third * 3 == 1);
    CHECK(near_one * near_one - (1 + 0x1p-29) == 0);
    CHECK(huge + 1 + 1 == huge && huge + (1 + 1) != huge);
    CHECK(least / 4 > 0 && least / 4 * 4 == least);
    CHECK(HAS_TYPE(big + 1ll, float) && HAS_TYPE(big * 1.0, double) && HAS_TYPE(1.0 - 1.0L, long double));
    return 0;
}
