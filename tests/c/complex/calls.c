#include <complex.h>
#include "../check.h"

static float complex swap_float(float complex z) { return CMPLXF(cimagf(z), crealf(z)); }
static long double complex twice(int pad, long double complex z) { return pad * z; }
static double complex fifth(double complex a, double complex b, double complex c, double d, double complex e) { return a + b + c + d + 10 * e; }

int main(void) {
    volatile double complex z = 3 + 4 * I, minus_four = -4;
    CHECK(swap_float(z) == 4 + 3 * I && twice(2, twice(1, z)) == 6 + 8 * I && fifth(1, I, 1, 1, z) == 33 + 41 * I);
    CHECK(cabs(z) == 5 && cabsf(z) == 5 && cabsl(z) == 5 && conj(z) == 3 - 4 * I);
    CHECK(csqrt(minus_four) == 2 * I && csqrtf(minus_four) == 2 * I && csqrtl(minus_four) == 2 * I);
    for (int i = 0; i < 10; i++) twice(i, z);
    CHECK(creall(twice(3, z)) == 9);
    return 0;
}
