#include <complex.h>
#include <math.h>
#include "../check.h"
#include "../has_type.h"

#define ARITHMETIC(T)                                                                \
    do {                                                                             \
        static const T complex folded = (1 + 2 * I) * (3 - 4 * I) / 2 - 1;           \
        T complex a = 1 + 2 * I, b = 3 - 4 * I, zero = 0, list[2] = {a};             \
        T two = 2;                                                                   \
        CHECK(sizeof a == 2 * sizeof(T) && ((T *)&b)[1] == -4 && list[1] == 0);      \
        CHECK(a + b == 4 - 2 * I && a - b == -2 + 6 * I && -a == -1 - 2 * I);        \
        CHECK(a * b == 11 + 2 * I && a * b / a == b && folded == 4.5 + I);           \
        CHECK(a * two == 2 + 4 * I && two - a == 1 - 2 * I && two / (a - 1) == -I);  \
        CHECK(a != b && a != 1 && a - 2 * I == 1 && !zero && (a - 1) && (_Bool)(a - 1)); \
        CHECK((T)b == 3 && (int)b == 3 && (zero ? two : a) == a);                    \
        CHECK((a *= a) == -3 + 4 * I && (a += 1) == -2 + 4 * I && (two *= a) == -4); \
        CHECK(HAS_TYPE(a + 1, T complex) && HAS_TYPE(a * 1.0L, long double complex)); \
    } while (0)

int main(void) {
    ARITHMETIC(float);
    ARITHMETIC(double);
    ARITHMETIC(long double);

    double complex infinite = CMPLX(INFINITY, NAN), huge = CMPLX(1e300, 1e300), unit = CMPLX(1, -0.0), zero = 0;
    CHECK(isinf(creal(infinite * (1 + I))) && isinf(creal(unit / zero)) && huge / huge == 1);
    CHECK(signbit(cimag(unit + 1.0)) && cimag(CMPLX(INFINITY, 1) * 2.0) == 2);
    float complex narrow = unit / 10;
    CHECK(narrow == 0.1f);
    return 0;
}
