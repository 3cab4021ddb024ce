/* Mathematics. Each family of functions is listed once, for a type T and its suffix S. */
#ifndef __HOTC_MATH_H
#define __HOTC_MATH_H

#include "hotc_libc.h"

#define HUGE_VAL (__builtin_huge_val())

#define __HOTC_MATH_C89(T, S) \
    T acos##S(T), asin##S(T), atan##S(T), atan2##S(T, T), cos##S(T), sin##S(T), tan##S(T); \
    T cosh##S(T), sinh##S(T), tanh##S(T), exp##S(T), log##S(T), log10##S(T); \
    T frexp##S(T, int *), ldexp##S(T, int), modf##S(T, T *), pow##S(T, T), sqrt##S(T); \
    T ceil##S(T), floor##S(T), fabs##S(T), fmod##S(T, T);

__HOTC_MATH_C89(double, )

#ifdef __HOTC_LIBC_C99
typedef float float_t;
typedef double double_t;

#define HUGE_VALF (__builtin_huge_valf())
#define HUGE_VALL (__builtin_huge_vall())
#define INFINITY (__builtin_inff())
#define NAN (__builtin_nanf(""))

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define FP_ILOGB0 (-__INT_MAX__ - 1)
#define FP_ILOGBNAN (-__INT_MAX__ - 1)

#define MATH_ERRNO 1
#define MATH_ERREXCEPT 2
#define math_errhandling (MATH_ERRNO | MATH_ERREXCEPT)

#define fpclassify(x) __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x)
#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf_sign(x)
#define isnan(x) __builtin_isnan(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)
#define isgreater(x, y) __builtin_isgreater(x, y)
#define isgreaterequal(x, y) __builtin_isgreaterequal(x, y)
#define isless(x, y) __builtin_isless(x, y)
#define islessequal(x, y) __builtin_islessequal(x, y)
#define islessgreater(x, y) __builtin_islessgreater(x, y)
#define isunordered(x, y) __builtin_isunordered(x, y)

#define __HOTC_MATH_C99(T, S) \
    T acosh##S(T), asinh##S(T), atanh##S(T), exp2##S(T), expm1##S(T), log1p##S(T), log2##S(T); \
    T logb##S(T), scalbn##S(T, int), scalbln##S(T, long), cbrt##S(T), hypot##S(T, T); \
    T erf##S(T), erfc##S(T), lgamma##S(T), tgamma##S(T); \
    T nearbyint##S(T), rint##S(T), round##S(T), trunc##S(T); \
    T remainder##S(T, T), remquo##S(T, T, int *), copysign##S(T, T), nan##S(const char *); \
    T nextafter##S(T, T), nexttoward##S(T, long double); \
    T fdim##S(T, T), fmax##S(T, T), fmin##S(T, T), fma##S(T, T, T); \
    int ilogb##S(T); \
    long lrint##S(T), lround##S(T); \
    long long llrint##S(T), llround##S(T);

__HOTC_MATH_C89(float, f)
__HOTC_MATH_C89(long double, l)
__HOTC_MATH_C99(double, )
__HOTC_MATH_C99(float, f)
__HOTC_MATH_C99(long double, l)
#endif

#ifdef __HOTC_LIBC_C23
#define FP_INT_UPWARD 0
#define FP_INT_DOWNWARD 1
#define FP_INT_TOWARDZERO 2
#define FP_INT_TONEARESTFROMZERO 3
#define FP_INT_TONEAREST 4
#define FP_LLOGB0 (-__LONG_MAX__ - 1)
#define FP_LLOGBNAN (-__LONG_MAX__ - 1)

#define __HOTC_MATH_C23(T, S) \
    T exp10##S(T), roundeven##S(T), nextup##S(T), nextdown##S(T); \
    T fmaximum##S(T, T), fmaximum_mag##S(T, T), fmaximum_num##S(T, T), fmaximum_mag_num##S(T, T); \
    T fminimum##S(T, T), fminimum_mag##S(T, T), fminimum_num##S(T, T), fminimum_mag_num##S(T, T); \
    long llogb##S(T); \
    int canonicalize##S(T *, const T *), __issignaling##S(T), __iseqsig##S(T, T);

/* These take T, and round once to the narrower type R, whose letter is P. */
#define __HOTC_MATH_NARROWING(R, P, T, S) \
    R P##add##S(T, T), P##sub##S(T, T), P##mul##S(T, T), P##div##S(T, T); \
    R P##fma##S(T, T, T), P##sqrt##S(T);

__HOTC_MATH_C23(double, )
__HOTC_MATH_C23(float, f)
__HOTC_MATH_C23(long double, l)
__HOTC_MATH_NARROWING(float, f, double, )
__HOTC_MATH_NARROWING(float, f, long double, l)
__HOTC_MATH_NARROWING(double, d, long double, l)

int __iscanonicall(long double);

#define __HOTC_MATH_FOR(x, name) _Generic((x), float: name##f, long double: name##l, default: name)
#define iscanonical(x) _Generic((x), long double: __iscanonicall(x), default: ((void)(x), 1))
#define iseqsig(x, y) __HOTC_MATH_FOR((x) + (y), __iseqsig)(x, y)
#define issignaling(x) __HOTC_MATH_FOR(x, __issignaling)(x)
#define issubnormal(x) (fpclassify(x) == FP_SUBNORMAL)
#define iszero(x) ((x) == 0)
#endif

#ifdef __HOTC_LIBC_POSIX
#define M_E 2.718281828459045235360
#define M_LOG2E 1.442695040888963407360
#define M_LOG10E 0.434294481903251827651
#define M_LN2 0.693147180559945309417
#define M_LN10 2.302585092994045684018
#define M_PI 3.141592653589793238463
#define M_PI_2 1.570796326794896619231
#define M_PI_4 0.785398163397448309616
#define M_1_PI 0.318309886183790671538
#define M_2_PI 0.636619772367581343076
#define M_2_SQRTPI 1.128379167095512573896
#define M_SQRT2 1.414213562373095048802
#define M_SQRT1_2 0.707106781186547524401
#endif

#endif
