#include <fenv.h>
#include <float.h>
#include <math.h>
#include "../check.h"

int main(void) {
    volatile double half = 0.5, zero = 0, three = 3, result;
    int exponent;
    CHECK(sqrt(half * 8) == 2 && sqrtf(half / 2) == 0.5f && isnan(sqrt(-half)) && pow(three, 2) == 9);
    CHECK(floor(-half) == -1 && signbit(ceil(-half)) && round(half) == 1 && rint(half) == 0 && trunc(three / 2) == 1);
    CHECK(fabs(-half) == 0.5 && !signbit(fabs(-zero)) && copysign(three, -zero) == -3 && fmod(7, three) == 1);
    CHECK(fmin(NAN, half) == 0.5 && fmax(half, NAN) == 0.5 && frexp(three, &exponent) == 0.75 && exponent == 2);
    CHECK(fpclassify(zero) == FP_ZERO && fpclassify(DBL_MIN * half) == FP_SUBNORMAL && fpclassify(half) == FP_NORMAL);
    CHECK(fpclassify(1 / zero) == FP_INFINITE && fpclassify((float)(zero / zero)) == FP_NAN);
    CHECK(isfinite(half) && !isfinite(HUGE_VAL) && isnormal(DBL_MIN * (long double)half) && !isnormal(zero));
    CHECK(isinf(-1 / zero) == -1 && isless(half, three) && islessequal(half, half) && !isgreater(half, three));

    result = 1 / three;
    double nearest = result;
    fesetround(FE_UPWARD);
    result = 1 / three;
    fesetround(FE_TONEAREST);
    CHECK(result > nearest);
    feclearexcept(FE_ALL_EXCEPT);
    result = 1 / zero;
    CHECK(fetestexcept(FE_DIVBYZERO));
    return 0;
}
