/* F16C: conversions to and from 16-bit floats. */
#ifndef _F16CINTRIN_H_INCLUDED
#define _F16CINTRIN_H_INCLUDED

#include <avxintrin.h>

__m128 _mm_cvtph_ps(__m128i) __hotc_instruction("f16c 66 0F38 13 r=m");
__m128i _mm_cvtps_ph(__m128, int) __hotc_instruction("f16c 66 0F3A 1D m=r,i");
__m256 _mm256_cvtph_ps(__m128i) __hotc_instruction("f16c 66 0F38 13 r=m");
__m128i _mm256_cvtps_ph(__m256, int) __hotc_instruction("f16c 66 0F3A 1D m=r,i");
#define _cvtsh_ss(a) _mm_cvtss_f32(_mm_cvtph_ps(_mm_cvtsi32_si128((unsigned short)(a))))
#define _cvtss_sh(a, n) ((unsigned short)_mm_cvtsi128_si32(_mm_cvtps_ph(_mm_set_ss(a), n)))

#endif
