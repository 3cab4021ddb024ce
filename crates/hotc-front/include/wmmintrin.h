/* AES rounds, and multiplication without carries. */
#ifndef _WMMINTRIN_H_INCLUDED
#define _WMMINTRIN_H_INCLUDED

#include <emmintrin.h>

__typeof__(__m128i(__m128i, __m128i))
    _mm_aesenc_si128 __hotc_instruction("aes 66 0F38 DC r=v,m"),
    _mm_aesenclast_si128 __hotc_instruction("aes 66 0F38 DD r=v,m"),
    _mm_aesdec_si128 __hotc_instruction("aes 66 0F38 DE r=v,m"),
    _mm_aesdeclast_si128 __hotc_instruction("aes 66 0F38 DF r=v,m");
__m128i _mm_aesimc_si128(__m128i) __hotc_instruction("aes 66 0F38 DB r=m");
__m128i _mm_aeskeygenassist_si128(__m128i, int) __hotc_instruction("aes 66 0F3A DF r=m,i");
__m128i _mm_clmulepi64_si128(__m128i, __m128i, int) __hotc_instruction("pclmul 66 0F3A 44 r=v,m,i");

#endif
