/* The floating-point environment. */
#ifndef __HOTC_FENV_H
#define __HOTC_FENV_H

#include "hotc_libc.h"

typedef unsigned short fexcept_t;

/* What fnstenv stores, and then MXCSR. */
typedef struct {
    unsigned __x87[7];
    unsigned __mxcsr;
} fenv_t;

#define FE_INVALID 0x01
#define FE_DIVBYZERO 0x04
#define FE_OVERFLOW 0x08
#define FE_UNDERFLOW 0x10
#define FE_INEXACT 0x20
#define FE_ALL_EXCEPT 0x3d

#define FE_TONEAREST 0
#define FE_DOWNWARD 0x400
#define FE_UPWARD 0x800
#define FE_TOWARDZERO 0xc00

#define FE_DFL_ENV ((const fenv_t *)-1)

int feclearexcept(int), feraiseexcept(int), fetestexcept(int);
int fegetexceptflag(fexcept_t *, int), fesetexceptflag(const fexcept_t *, int);
int fegetround(void), fesetround(int);
int fegetenv(fenv_t *), feholdexcept(fenv_t *);
int fesetenv(const fenv_t *), feupdateenv(const fenv_t *);

#ifdef __HOTC_LIBC_C23
typedef struct {
    unsigned short __control_word, __unused;
    unsigned __mxcsr;
} femode_t;

#define FE_DFL_MODE ((const femode_t *)-1)

int fesetexcept(int), fetestexceptflag(const fexcept_t *, int);
int fegetmode(femode_t *), fesetmode(const femode_t *);
#endif

#endif
