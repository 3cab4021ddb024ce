#include "../check.h"
#include <float.h>
#include <limits.h>
#include <stdint.h>

#define IS(type, value) _Generic(value, type: 1, default: 0)

#if UINT_MAX != 4294967295 || LLONG_MIN >= 0 || ULONG_MAX != UINT64_MAX
#error the limits must work in #if
#endif

int main(void) {
    CHECK(CHAR_MIN == -128 && UCHAR_MAX == 255 && SHRT_MIN == -32768 && PATH_MAX == 4096);
    CHECK(IS(int, USHRT_MAX) && IS(int, INT_MIN) && IS(unsigned, UINT_MAX) && IS(long, LONG_MIN));
    CHECK(IS(unsigned long long, ULLONG_MAX) && IS(int_fast16_t, __INT_FAST16_MAX__));
    CHECK(IS(float, FLT_MAX) && IS(double, DBL_MIN) && IS(long double, LDBL_EPSILON));
    CHECK(FLT_MAX == 3.40282347e38f && DBL_MAX == 1.7976931348623157e308);
    CHECK(DBL_MIN == 2.2250738585072014e-308 && DBL_TRUE_MIN == 5e-324);
    CHECK(LDBL_MAX == 1.189731495357231765e4932L && LDBL_DIG == 18 && FLT_MIN_10_EXP == -37);
    CHECK(1 + LDBL_EPSILON > 1 && 1 + LDBL_EPSILON / 2 == 1);
    return 0;
}
