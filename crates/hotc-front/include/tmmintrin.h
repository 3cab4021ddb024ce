/* SSSE3: byte shuffles, and horizontal sums of integers. */
#ifndef _TMMINTRIN_H_INCLUDED
#define _TMMINTRIN_H_INCLUDED

#include <pmmintrin.h>

__typeof__(__m128i(__m128i, __m128i))
    _mm_shuffle_epi8 __hotc_instruction("ssse3 66 0F38 00 r=v,m"),
    _mm_hadd_epi16 __hotc_instruction("ssse3 66 0F38 01 r=v,m"),
    _mm_hadd_epi32 __hotc_instruction("ssse3 66 0F38 02 r=v,m"),
    _mm_hadds_epi16 __hotc_instruction("ssse3 66 0F38 03 r=v,m"),
    _mm_maddubs_epi16 __hotc_instruction("ssse3 66 0F38 04 r=v,m"),
    _mm_hsub_epi16 __hotc_instruction("ssse3 66 0F38 05 r=v,m"),
    _mm_hsub_epi32 __hotc_instruction("ssse3 66 0F38 06 r=v,m"),
    _mm_hsubs_epi16 __hotc_instruction("ssse3 66 0F38 07 r=v,m"),
    _mm_sign_epi8 __hotc_instruction("ssse3 66 0F38 08 r=v,m"),
    _mm_sign_epi16 __hotc_instruction("ssse3 66 0F38 09 r=v,m"),
    _mm_sign_epi32 __hotc_instruction("ssse3 66 0F38 0A r=v,m"),
    _mm_mulhrs_epi16 __hotc_instruction("ssse3 66 0F38 0B r=v,m");
__typeof__(__m128i(__m128i))
    _mm_abs_epi8 __hotc_instruction("ssse3 66 0F38 1C r=m"),
    _mm_abs_epi16 __hotc_instruction("ssse3 66 0F38 1D r=m"),
    _mm_abs_epi32 __hotc_instruction("ssse3 66 0F38 1E r=m");
__m128i _mm_alignr_epi8(__m128i, __m128i, int) __hotc_instruction("ssse3 66 0F3A 0F r=v,m,i");

#define _mm_maddubs_pi16(a, b) __hotc_mmx(_mm_maddubs_epi16, a, b)
#define _mm_mulhrs_pi16(a, b) __hotc_mmx(_mm_mulhrs_epi16, a, b)
#define _mm_sign_pi8(a, b) __hotc_mmx(_mm_sign_epi8, a, b)
#define _mm_sign_pi16(a, b) __hotc_mmx(_mm_sign_epi16, a, b)
#define _mm_sign_pi32(a, b) __hotc_mmx(_mm_sign_epi32, a, b)
#define _mm_hadd_pi16(a, b) __hotc_mmx_narrow(_mm_hadd_epi16, a, b)
#define _mm_hadd_pi32(a, b) __hotc_mmx_narrow(_mm_hadd_epi32, a, b)
#define _mm_hadds_pi16(a, b) __hotc_mmx_narrow(_mm_hadds_epi16, a, b)
#define _mm_hsub_pi16(a, b) __hotc_mmx_narrow(_mm_hsub_epi16, a, b)
#define _mm_hsub_pi32(a, b) __hotc_mmx_narrow(_mm_hsub_epi32, a, b)
#define _mm_hsubs_pi16(a, b) __hotc_mmx_narrow(_mm_hsubs_epi16, a, b)
#define _mm_abs_pi8(a) _mm_movepi64_pi64(_mm_abs_epi8(_mm_movpi64_epi64(a)))
#define _mm_abs_pi16(a) _mm_movepi64_pi64(_mm_abs_epi16(_mm_movpi64_epi64(a)))
#define _mm_abs_pi32(a) _mm_movepi64_pi64(_mm_abs_epi32(_mm_movpi64_epi64(a)))
#define _mm_shuffle_pi8(a, b) \
    _mm_movepi64_pi64(_mm_shuffle_epi8(_mm_set1_epi64(a), _mm_movpi64_epi64(b)))
#define _mm_alignr_pi8(a, b, n) _mm_movepi64_pi64(_mm_srli_si128(_mm_set_epi64(a, b), n))

#endif
