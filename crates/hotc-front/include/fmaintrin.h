/* FMA: multiplication and addition with one rounding. */
#ifndef _FMAINTRIN_H_INCLUDED
#define _FMAINTRIN_H_INCLUDED

#include <avxintrin.h>

__typeof__(__m128(__m128, __m128, __m128))
    _mm_fmadd_ps __hotc_instruction("fma 66 0F38 A8 r=t,v,m"),
    _mm_fmsub_ps __hotc_instruction("fma 66 0F38 AA r=t,v,m"),
    _mm_fnmadd_ps __hotc_instruction("fma 66 0F38 AC r=t,v,m"),
    _mm_fnmsub_ps __hotc_instruction("fma 66 0F38 AE r=t,v,m"),
    _mm_fmaddsub_ps __hotc_instruction("fma 66 0F38 A6 r=t,v,m"),
    _mm_fmsubadd_ps __hotc_instruction("fma 66 0F38 A7 r=t,v,m"),
    _mm_fmadd_ss __hotc_instruction("fma 66 0F38 A9 r=t,v,m"),
    _mm_fmsub_ss __hotc_instruction("fma 66 0F38 AB r=t,v,m"),
    _mm_fnmadd_ss __hotc_instruction("fma 66 0F38 AD r=t,v,m"),
    _mm_fnmsub_ss __hotc_instruction("fma 66 0F38 AF r=t,v,m");
__typeof__(__m128d(__m128d, __m128d, __m128d))
    _mm_fmadd_pd __hotc_instruction("fma 66 W 0F38 A8 r=t,v,m"),
    _mm_fmsub_pd __hotc_instruction("fma 66 W 0F38 AA r=t,v,m"),
    _mm_fnmadd_pd __hotc_instruction("fma 66 W 0F38 AC r=t,v,m"),
    _mm_fnmsub_pd __hotc_instruction("fma 66 W 0F38 AE r=t,v,m"),
    _mm_fmaddsub_pd __hotc_instruction("fma 66 W 0F38 A6 r=t,v,m"),
    _mm_fmsubadd_pd __hotc_instruction("fma 66 W 0F38 A7 r=t,v,m"),
    _mm_fmadd_sd __hotc_instruction("fma 66 W 0F38 A9 r=t,v,m"),
    _mm_fmsub_sd __hotc_instruction("fma 66 W 0F38 AB r=t,v,m"),
    _mm_fnmadd_sd __hotc_instruction("fma 66 W 0F38 AD r=t,v,m"),
    _mm_fnmsub_sd __hotc_instruction("fma 66 W 0F38 AF r=t,v,m");
__typeof__(__m256(__m256, __m256, __m256))
    _mm256_fmadd_ps __hotc_instruction("fma 66 0F38 A8 r=t,v,m"),
    _mm256_fmsub_ps __hotc_instruction("fma 66 0F38 AA r=t,v,m"),
    _mm256_fnmadd_ps __hotc_instruction("fma 66 0F38 AC r=t,v,m"),
    _mm256_fnmsub_ps __hotc_instruction("fma 66 0F38 AE r=t,v,m"),
    _mm256_fmaddsub_ps __hotc_instruction("fma 66 0F38 A6 r=t,v,m"),
    _mm256_fmsubadd_ps __hotc_instruction("fma 66 0F38 A7 r=t,v,m");
__typeof__(__m256d(__m256d, __m256d, __m256d))
    _mm256_fmadd_pd __hotc_instruction("fma 66 W 0F38 A8 r=t,v,m"),
    _mm256_fmsub_pd __hotc_instruction("fma 66 W 0F38 AA r=t,v,m"),
    _mm256_fnmadd_pd __hotc_instruction("fma 66 W 0F38 AC r=t,v,m"),
    _mm256_fnmsub_pd __hotc_instruction("fma 66 W 0F38 AE r=t,v,m"),
    _mm256_fmaddsub_pd __hotc_instruction("fma 66 W 0F38 A6 r=t,v,m"),
    _mm256_fmsubadd_pd __hotc_instruction("fma 66 W 0F38 A7 r=t,v,m");

#endif
