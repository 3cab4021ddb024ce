/* For gcc 7, glibc's macros repeat each argument dozens of times, so nested calls explode. For
   gcc 8 they use __builtin_tgmath, which hotc has. */
#include <complex.h>
#include <math.h>

#pragma push_macro("__GNUC__")
#undef __GNUC__
#define __GNUC__ 8
#include_next <tgmath.h>
#pragma pop_macro("__GNUC__")
