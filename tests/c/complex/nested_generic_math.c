#define _GNU_SOURCE
#include <tgmath.h>

#include "../check.h"

int main(void) {
    float x = 0.5f;
    CHECK(fabs(sqrt(pow(sin(x), 2) + pow(cos(x), 2)) - 1) < 1e-6);
    CHECK(sizeof exp(sin(cos(log(exp(sin(cos(log(exp(sin(cos(log(x)))))))))))) == sizeof x);
    CHECK(sizeof pow(x, 2) == sizeof(double) && sizeof ldexp(x, 2) == sizeof x);
    CHECK(sizeof fabs(x + I) == sizeof x && sizeof conj(x) == 2 * sizeof x);
    CHECK(sqrt((_Float128)2) == sqrtf128(2) && fadd(1, x) == 1.5f);
    return 0;
}
