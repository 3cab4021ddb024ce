/* SHA-1 and SHA-256 rounds. */
#ifndef _SHAINTRIN_H_INCLUDED
#define _SHAINTRIN_H_INCLUDED

#include <emmintrin.h>

__typeof__(__m128i(__m128i, __m128i))
    _mm_sha1nexte_epu32 __hotc_instruction("sha 0F38 C8 r=t,m"),
    _mm_sha1msg1_epu32 __hotc_instruction("sha 0F38 C9 r=t,m"),
    _mm_sha1msg2_epu32 __hotc_instruction("sha 0F38 CA r=t,m"),
    _mm_sha256msg1_epu32 __hotc_instruction("sha 0F38 CC r=t,m"),
    _mm_sha256msg2_epu32 __hotc_instruction("sha 0F38 CD r=t,m");
__m128i _mm_sha1rnds4_epu32(__m128i, __m128i, int) __hotc_instruction("sha 0F3A CC r=t,m,i");
__m128i _mm_sha256rnds2_epu32(__m128i, __m128i, __m128i) __hotc_instruction("sha 0F38 CB r=t,m,0");

#endif
