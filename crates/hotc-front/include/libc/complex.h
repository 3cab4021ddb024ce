/* Complex arithmetic. */
#ifndef __HOTC_COMPLEX_H
#define __HOTC_COMPLEX_H

#define complex _Complex
#define _Complex_I (__extension__ 1.0iF)
#define I _Complex_I

#if __STDC_VERSION__ >= 201112L
#define CMPLX(real, imaginary) __builtin_complex((double)(real), (double)(imaginary))
#define CMPLXF(real, imaginary) __builtin_complex((float)(real), (float)(imaginary))
#define CMPLXL(real, imaginary) __builtin_complex((long double)(real), (long double)(imaginary))
#endif

#define __HOTC_COMPLEX(R, C, S) \
    C cacos##S(C), casin##S(C), catan##S(C), ccos##S(C), csin##S(C), ctan##S(C); \
    C cacosh##S(C), casinh##S(C), catanh##S(C), ccosh##S(C), csinh##S(C), ctanh##S(C); \
    C cexp##S(C), clog##S(C), cpow##S(C, C), csqrt##S(C), conj##S(C), cproj##S(C); \
    R cabs##S(C), carg##S(C), cimag##S(C), creal##S(C);

__HOTC_COMPLEX(double, double _Complex, )
__HOTC_COMPLEX(float, float _Complex, f)
__HOTC_COMPLEX(long double, long double _Complex, l)

#endif
