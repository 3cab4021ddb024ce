/* SSE3: horizontal sums and duplicated lanes. */
#ifndef _PMMINTRIN_H_INCLUDED
#define _PMMINTRIN_H_INCLUDED

#include <emmintrin.h>

#define _MM_DENORMALS_ZERO_OFF 0x0000
#define _MM_DENORMALS_ZERO_ON 0x0040
#define _MM_DENORMALS_ZERO_MASK 0x0040
#define _MM_GET_DENORMALS_ZERO_MODE() (_mm_getcsr() & _MM_DENORMALS_ZERO_MASK)
#define _MM_SET_DENORMALS_ZERO_MODE(a) __hotc_set_csr_field(_MM_DENORMALS_ZERO_MASK, a)

__typeof__(__m128(__m128, __m128))
    _mm_addsub_ps __hotc_instruction("sse3 F2 0F D0 r=v,m"),
    _mm_hadd_ps __hotc_instruction("sse3 F2 0F 7C r=v,m"),
    _mm_hsub_ps __hotc_instruction("sse3 F2 0F 7D r=v,m");
__typeof__(__m128d(__m128d, __m128d))
    _mm_addsub_pd __hotc_instruction("sse3 66 0F D0 r=v,m"),
    _mm_hadd_pd __hotc_instruction("sse3 66 0F 7C r=v,m"),
    _mm_hsub_pd __hotc_instruction("sse3 66 0F 7D r=v,m");
__typeof__(__m128(__m128))
    _mm_moveldup_ps __hotc_instruction("sse3 F3 0F 12 r=m"),
    _mm_movehdup_ps __hotc_instruction("sse3 F3 0F 16 r=m");
__m128d _mm_movedup_pd(__m128d) __hotc_instruction("sse3 F2 0F 12 r=m");
__m128d _mm_loaddup_pd(const double *) __hotc_instruction("sse3 F2 0F 12 r=p");
__m128i _mm_lddqu_si128(const __m128i *) __hotc_instruction("sse3 F2 0F F0 r=p");
void _mm_monitor(const void *, unsigned, unsigned) __hotc_instruction("sse3 0F 01 C8 =a,c,d");
void _mm_mwait(unsigned, unsigned) __hotc_instruction("sse3 0F 01 C9 =c,a");

#endif
