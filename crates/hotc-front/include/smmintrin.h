/* SSE4.1 and SSE4.2: blends, rounding, widening, string comparison and CRC-32C. */
#ifndef _SMMINTRIN_H_INCLUDED
#define _SMMINTRIN_H_INCLUDED

#include <popcntintrin.h>
#include <tmmintrin.h>

#define _MM_FROUND_TO_NEAREST_INT 0x00
#define _MM_FROUND_TO_NEG_INF 0x01
#define _MM_FROUND_TO_POS_INF 0x02
#define _MM_FROUND_TO_ZERO 0x03
#define _MM_FROUND_CUR_DIRECTION 0x04
#define _MM_FROUND_RAISE_EXC 0x00
#define _MM_FROUND_NO_EXC 0x08
#define _MM_FROUND_NINT 0x00
#define _MM_FROUND_FLOOR 0x01
#define _MM_FROUND_CEIL 0x02
#define _MM_FROUND_TRUNC 0x03
#define _MM_FROUND_RINT 0x04
#define _MM_FROUND_NEARBYINT 0x0C

__typeof__(__m128i(__m128i, __m128i))
    _mm_min_epi8 __hotc_instruction("sse4.1 66 0F38 38 r=v,m"),
    _mm_min_epi32 __hotc_instruction("sse4.1 66 0F38 39 r=v,m"),
    _mm_min_epu16 __hotc_instruction("sse4.1 66 0F38 3A r=v,m"),
    _mm_min_epu32 __hotc_instruction("sse4.1 66 0F38 3B r=v,m"),
    _mm_max_epi8 __hotc_instruction("sse4.1 66 0F38 3C r=v,m"),
    _mm_max_epi32 __hotc_instruction("sse4.1 66 0F38 3D r=v,m"),
    _mm_max_epu16 __hotc_instruction("sse4.1 66 0F38 3E r=v,m"),
    _mm_max_epu32 __hotc_instruction("sse4.1 66 0F38 3F r=v,m"),
    _mm_mullo_epi32 __hotc_instruction("sse4.1 66 0F38 40 r=v,m"),
    _mm_mul_epi32 __hotc_instruction("sse4.1 66 0F38 28 r=v,m"),
    _mm_cmpeq_epi64 __hotc_instruction("sse4.1 66 0F38 29 r=v,m"),
    _mm_packus_epi32 __hotc_instruction("sse4.1 66 0F38 2B r=v,m");
__typeof__(__m128i(__m128i))
    _mm_minpos_epu16 __hotc_instruction("sse4.1 66 0F38 41 r=m"),
    _mm_cvtepi8_epi16 __hotc_instruction("sse4.1 66 0F38 20 r=m"),
    _mm_cvtepi8_epi32 __hotc_instruction("sse4.1 66 0F38 21 r=m"),
    _mm_cvtepi8_epi64 __hotc_instruction("sse4.1 66 0F38 22 r=m"),
    _mm_cvtepi16_epi32 __hotc_instruction("sse4.1 66 0F38 23 r=m"),
    _mm_cvtepi16_epi64 __hotc_instruction("sse4.1 66 0F38 24 r=m"),
    _mm_cvtepi32_epi64 __hotc_instruction("sse4.1 66 0F38 25 r=m"),
    _mm_cvtepu8_epi16 __hotc_instruction("sse4.1 66 0F38 30 r=m"),
    _mm_cvtepu8_epi32 __hotc_instruction("sse4.1 66 0F38 31 r=m"),
    _mm_cvtepu8_epi64 __hotc_instruction("sse4.1 66 0F38 32 r=m"),
    _mm_cvtepu16_epi32 __hotc_instruction("sse4.1 66 0F38 33 r=m"),
    _mm_cvtepu16_epi64 __hotc_instruction("sse4.1 66 0F38 34 r=m"),
    _mm_cvtepu32_epi64 __hotc_instruction("sse4.1 66 0F38 35 r=m");
__typeof__(int(__m128i, __m128i))
    _mm_testz_si128 __hotc_instruction("sse4.1 66 0F38 17 ?e=r,m"),
    _mm_testc_si128 __hotc_instruction("sse4.1 66 0F38 17 ?b=r,m"),
    _mm_testnzc_si128 __hotc_instruction("sse4.1 66 0F38 17 ?a=r,m");
__typeof__(__m128i(__m128i, __m128i, int))
    _mm_blend_epi16 __hotc_instruction("sse4.1 66 0F3A 0E r=v,m,i"),
    _mm_mpsadbw_epu8 __hotc_instruction("sse4.1 66 0F3A 42 r=v,m,i");
__typeof__(__m128(__m128, __m128, int))
    _mm_blend_ps __hotc_instruction("sse4.1 66 0F3A 0C r=v,m,i"),
    _mm_dp_ps __hotc_instruction("sse4.1 66 0F3A 40 r=v,m,i"),
    _mm_insert_ps __hotc_instruction("sse4.1 66 0F3A 21 r=v,m,i"),
    _mm_round_ss __hotc_instruction("sse4.1 66 0F3A 0A r=v,m,i");
__typeof__(__m128d(__m128d, __m128d, int))
    _mm_blend_pd __hotc_instruction("sse4.1 66 0F3A 0D r=v,m,i"),
    _mm_dp_pd __hotc_instruction("sse4.1 66 0F3A 41 r=v,m,i"),
    _mm_round_sd __hotc_instruction("sse4.1 66 0F3A 0B r=v,m,i");
__typeof__(__m128i(__m128i, int, int))
    _mm_insert_epi8 __hotc_instruction("sse4.1 66 0F3A 20 r=v,m,i"),
    _mm_insert_epi32 __hotc_instruction("sse4.1 66 0F3A 22 r=v,m,i");
__typeof__(int(__m128i, int))
    _mm_extract_epi8 __hotc_instruction("sse4.1 66 0F3A 14 m=r,i"),
    _mm_extract_epi32 __hotc_instruction("sse4.1 66 0F3A 16 m=r,i");
__m128 _mm_round_ps(__m128, int) __hotc_instruction("sse4.1 66 0F3A 08 r=m,i");
__m128d _mm_round_pd(__m128d, int) __hotc_instruction("sse4.1 66 0F3A 09 r=m,i");
int _mm_extract_ps(__m128, int) __hotc_instruction("sse4.1 66 0F3A 17 m=r,i");
long long _mm_extract_epi64(__m128i, int) __hotc_instruction("sse4.1 66 W 0F3A 16 m=r,i");
__m128i _mm_insert_epi64(__m128i, long long, int) __hotc_instruction("sse4.1 66 W 0F3A 22 r=v,m,i");
__m128i _mm_blendv_epi8(__m128i, __m128i, __m128i)
    __hotc_instruction("avx 66 0F3A 4C r=v,m,x | sse4.1 66 0F38 10 r=v,m,0");
__m128 _mm_blendv_ps(__m128, __m128, __m128)
    __hotc_instruction("avx 66 0F3A 4A r=v,m,x | sse4.1 66 0F38 14 r=v,m,0");
__m128d _mm_blendv_pd(__m128d, __m128d, __m128d)
    __hotc_instruction("avx 66 0F3A 4B r=v,m,x | sse4.1 66 0F38 15 r=v,m,0");
__m128i _mm_stream_load_si128(__m128i *) __hotc_instruction("sse4.1 66 0F38 2A r=p");

#define _mm_floor_ps(a) _mm_round_ps(a, _MM_FROUND_FLOOR)
#define _mm_floor_pd(a) _mm_round_pd(a, _MM_FROUND_FLOOR)
#define _mm_floor_ss(a, b) _mm_round_ss(a, b, _MM_FROUND_FLOOR)
#define _mm_floor_sd(a, b) _mm_round_sd(a, b, _MM_FROUND_FLOOR)
#define _mm_ceil_ps(a) _mm_round_ps(a, _MM_FROUND_CEIL)
#define _mm_ceil_pd(a) _mm_round_pd(a, _MM_FROUND_CEIL)
#define _mm_ceil_ss(a, b) _mm_round_ss(a, b, _MM_FROUND_CEIL)
#define _mm_ceil_sd(a, b) _mm_round_sd(a, b, _MM_FROUND_CEIL)
#define _mm_test_all_zeros _mm_testz_si128
#define _mm_test_mix_ones_zeros _mm_testnzc_si128
#define _mm_test_all_ones(a) _mm_testc_si128(a, _mm_set1_epi32(-1))
#define _MM_MK_INSERTPS_NDX(from, to, zeroed) ((from) << 6 | (to) << 4 | (zeroed))
#define _MM_PICK_OUT_PS(a, n) _mm_insert_ps(_mm_setzero_ps(), a, _MM_MK_INSERTPS_NDX(n, 0, 0))
#define _MM_EXTRACT_FLOAT(to, a, n) { (to) = _mm_cvtss_f32(_MM_PICK_OUT_PS(a, n)); }

#define _SIDD_UBYTE_OPS 0x00
#define _SIDD_UWORD_OPS 0x01
#define _SIDD_SBYTE_OPS 0x02
#define _SIDD_SWORD_OPS 0x03
#define _SIDD_CMP_EQUAL_ANY 0x00
#define _SIDD_CMP_RANGES 0x04
#define _SIDD_CMP_EQUAL_EACH 0x08
#define _SIDD_CMP_EQUAL_ORDERED 0x0C
#define _SIDD_POSITIVE_POLARITY 0x00
#define _SIDD_NEGATIVE_POLARITY 0x10
#define _SIDD_MASKED_POSITIVE_POLARITY 0x20
#define _SIDD_MASKED_NEGATIVE_POLARITY 0x30
#define _SIDD_LEAST_SIGNIFICANT 0x00
#define _SIDD_MOST_SIGNIFICANT 0x40
#define _SIDD_BIT_MASK 0x00
#define _SIDD_UNIT_MASK 0x40

__typeof__(int(__m128i, __m128i, int))
    _mm_cmpistri __hotc_instruction("sse4.2 66 0F3A 63 c=r,m,i"),
    _mm_cmpistra __hotc_instruction("sse4.2 66 0F3A 63 !c ?a=r,m,i"),
    _mm_cmpistrc __hotc_instruction("sse4.2 66 0F3A 63 !c ?b=r,m,i"),
    _mm_cmpistro __hotc_instruction("sse4.2 66 0F3A 63 !c ?o=r,m,i"),
    _mm_cmpistrs __hotc_instruction("sse4.2 66 0F3A 63 !c ?s=r,m,i"),
    _mm_cmpistrz __hotc_instruction("sse4.2 66 0F3A 63 !c ?e=r,m,i");
__typeof__(int(__m128i, int, __m128i, int, int))
    _mm_cmpestri __hotc_instruction("sse4.2 66 0F3A 61 c=r,a,m,d,i"),
    _mm_cmpestra __hotc_instruction("sse4.2 66 0F3A 61 !c ?a=r,a,m,d,i"),
    _mm_cmpestrc __hotc_instruction("sse4.2 66 0F3A 61 !c ?b=r,a,m,d,i"),
    _mm_cmpestro __hotc_instruction("sse4.2 66 0F3A 61 !c ?o=r,a,m,d,i"),
    _mm_cmpestrs __hotc_instruction("sse4.2 66 0F3A 61 !c ?s=r,a,m,d,i"),
    _mm_cmpestrz __hotc_instruction("sse4.2 66 0F3A 61 !c ?e=r,a,m,d,i");
__m128i _mm_cmpistrm(__m128i, __m128i, int) __hotc_instruction("sse4.2 66 0F3A 62 0=r,m,i");
__m128i _mm_cmpestrm(__m128i, int, __m128i, int, int)
    __hotc_instruction("sse4.2 66 0F3A 60 0=r,a,m,d,i");
__m128i _mm_cmpgt_epi64(__m128i, __m128i) __hotc_instruction("sse4.2 66 0F38 37 r=v,m");
unsigned _mm_crc32_u8(unsigned, unsigned char) __hotc_instruction("sse4.2 F2 0F38 F0 r=t,m");
unsigned _mm_crc32_u16(unsigned, unsigned short) __hotc_instruction("sse4.2 66 F2 0F38 F1 r=t,m");
unsigned _mm_crc32_u32(unsigned, unsigned) __hotc_instruction("sse4.2 F2 0F38 F1 r=t,m");
unsigned long long _mm_crc32_u64(unsigned long long, unsigned long long)
    __hotc_instruction("sse4.2 F2 W 0F38 F1 r=t,m");

#endif
