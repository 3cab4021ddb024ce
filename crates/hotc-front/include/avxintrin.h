/* AVX: eight floats or four doubles. */
#ifndef _AVXINTRIN_H_INCLUDED
#define _AVXINTRIN_H_INCLUDED

#include <smmintrin.h>

typedef float __m256 __attribute__((__vector_size__(32), __may_alias__));
typedef __m256 __m256_u __attribute__((__aligned__(1)));
typedef double __m256d __attribute__((__vector_size__(32), __may_alias__));
typedef __m256d __m256d_u __attribute__((__aligned__(1)));
typedef long long __m256i __attribute__((__vector_size__(32), __may_alias__));
typedef __m256i __m256i_u __attribute__((__aligned__(1)));
typedef float __v8sf __attribute__((__vector_size__(32)));
typedef double __v4df __attribute__((__vector_size__(32)));
typedef char __v32qi __attribute__((__vector_size__(32)));
typedef unsigned char __v32qu __attribute__((__vector_size__(32)));
typedef short __v16hi __attribute__((__vector_size__(32)));
typedef unsigned short __v16hu __attribute__((__vector_size__(32)));
typedef int __v8si __attribute__((__vector_size__(32)));
typedef unsigned int __v8su __attribute__((__vector_size__(32)));
typedef long long __v4di __attribute__((__vector_size__(32)));
typedef unsigned long long __v4du __attribute__((__vector_size__(32)));
typedef signed char __v32qs __attribute__((__vector_size__(32)));

#define _CMP_EQ_OQ 0x00
#define _CMP_LT_OS 0x01
#define _CMP_LE_OS 0x02
#define _CMP_UNORD_Q 0x03
#define _CMP_NEQ_UQ 0x04
#define _CMP_NLT_US 0x05
#define _CMP_NLE_US 0x06
#define _CMP_ORD_Q 0x07
#define _CMP_EQ_UQ 0x08
#define _CMP_NGE_US 0x09
#define _CMP_NGT_US 0x0A
#define _CMP_FALSE_OQ 0x0B
#define _CMP_NEQ_OQ 0x0C
#define _CMP_GE_OS 0x0D
#define _CMP_GT_OS 0x0E
#define _CMP_TRUE_UQ 0x0F
#define _CMP_EQ_OS 0x10
#define _CMP_LT_OQ 0x11
#define _CMP_LE_OQ 0x12
#define _CMP_UNORD_S 0x13
#define _CMP_NEQ_US 0x14
#define _CMP_NLT_UQ 0x15
#define _CMP_NLE_UQ 0x16
#define _CMP_ORD_S 0x17
#define _CMP_EQ_US 0x18
#define _CMP_NGE_UQ 0x19
#define _CMP_NGT_UQ 0x1A
#define _CMP_FALSE_OS 0x1B
#define _CMP_NEQ_OS 0x1C
#define _CMP_GE_OQ 0x1D
#define _CMP_GT_OQ 0x1E
#define _CMP_TRUE_US 0x1F

__typeof__(__m128(__m128, __m128, int))
    _mm_cmp_ps __hotc_instruction("avx 0F C2 r=v,m,i"),
    _mm_cmp_ss __hotc_instruction("avx F3 0F C2 r=v,m,i");
__typeof__(__m128d(__m128d, __m128d, int))
    _mm_cmp_pd __hotc_instruction("avx 66 0F C2 r=v,m,i"),
    _mm_cmp_sd __hotc_instruction("avx F2 0F C2 r=v,m,i");
__typeof__(int(__m128, __m128))
    _mm_testz_ps __hotc_instruction("avx 66 0F38 0E ?e=r,m"),
    _mm_testc_ps __hotc_instruction("avx 66 0F38 0E ?b=r,m"),
    _mm_testnzc_ps __hotc_instruction("avx 66 0F38 0E ?a=r,m");
__typeof__(int(__m128d, __m128d))
    _mm_testz_pd __hotc_instruction("avx 66 0F38 0F ?e=r,m"),
    _mm_testc_pd __hotc_instruction("avx 66 0F38 0F ?b=r,m"),
    _mm_testnzc_pd __hotc_instruction("avx 66 0F38 0F ?a=r,m");
__m128 _mm_permute_ps(__m128, int) __hotc_instruction("avx 66 0F3A 04 r=m,i");
__m128d _mm_permute_pd(__m128d, int) __hotc_instruction("avx 66 0F3A 05 r=m,i");
__m128 _mm_permutevar_ps(__m128, __m128i) __hotc_instruction("avx 66 0F38 0C r=v,m");
__m128d _mm_permutevar_pd(__m128d, __m128i) __hotc_instruction("avx 66 0F38 0D r=v,m");
__m128 _mm_broadcast_ss(const float *) __hotc_instruction("avx 66 0F38 18 r=p");
__m128 _mm_maskload_ps(const float *, __m128i) __hotc_instruction("avx 66 0F38 2C r=p,v");
__m128d _mm_maskload_pd(const double *, __m128i) __hotc_instruction("avx 66 0F38 2D r=p,v");
void _mm_maskstore_ps(float *, __m128i, __m128) __hotc_instruction("avx 66 0F38 2E =p,v,r");
void _mm_maskstore_pd(double *, __m128i, __m128d) __hotc_instruction("avx 66 0F38 2F =p,v,r");

__typeof__(__m256(__m256, __m256, int))
    _mm256_permute2f128_ps __hotc_instruction("66 0F3A 06 r=v,m,i"),
    _mm256_shuffle_ps __hotc_instruction("0F C6 r=v,m,i"),
    _mm256_blend_ps __hotc_instruction("66 0F3A 0C r=v,m,i"),
    _mm256_dp_ps __hotc_instruction("66 0F3A 40 r=v,m,i"),
    _mm256_cmp_ps __hotc_instruction("0F C2 r=v,m,i");
__typeof__(__m256d(__m256d, __m256d, int))
    _mm256_permute2f128_pd __hotc_instruction("66 0F3A 06 r=v,m,i"),
    _mm256_shuffle_pd __hotc_instruction("66 0F C6 r=v,m,i"),
    _mm256_blend_pd __hotc_instruction("66 0F3A 0D r=v,m,i"),
    _mm256_cmp_pd __hotc_instruction("66 0F C2 r=v,m,i");
__typeof__(__m256(__m256, __m256))
    _mm256_add_ps __hotc_instruction("0F 58 r=v,m"),
    _mm256_sub_ps __hotc_instruction("0F 5C r=v,m"),
    _mm256_mul_ps __hotc_instruction("0F 59 r=v,m"),
    _mm256_div_ps __hotc_instruction("0F 5E r=v,m"),
    _mm256_min_ps __hotc_instruction("0F 5D r=v,m"),
    _mm256_max_ps __hotc_instruction("0F 5F r=v,m"),
    _mm256_and_ps __hotc_instruction("0F 54 r=v,m"),
    _mm256_andnot_ps __hotc_instruction("0F 55 r=v,m"),
    _mm256_or_ps __hotc_instruction("0F 56 r=v,m"),
    _mm256_xor_ps __hotc_instruction("0F 57 r=v,m"),
    _mm256_unpacklo_ps __hotc_instruction("0F 14 r=v,m"),
    _mm256_unpackhi_ps __hotc_instruction("0F 15 r=v,m"),
    _mm256_addsub_ps __hotc_instruction("F2 0F D0 r=v,m"),
    _mm256_hadd_ps __hotc_instruction("F2 0F 7C r=v,m"),
    _mm256_hsub_ps __hotc_instruction("F2 0F 7D r=v,m");
__typeof__(__m256(__m256))
    _mm256_sqrt_ps __hotc_instruction("0F 51 r=m"),
    _mm256_rcp_ps __hotc_instruction("0F 53 r=m"),
    _mm256_rsqrt_ps __hotc_instruction("0F 52 r=m"),
    _mm256_moveldup_ps __hotc_instruction("F3 0F 12 r=m"),
    _mm256_movehdup_ps __hotc_instruction("F3 0F 16 r=m");
__typeof__(__m256(void))
    _mm256_setzero_ps __hotc_instruction("zero"),
    _mm256_undefined_ps __hotc_instruction("zero");
__typeof__(__m256i(void))
    _mm256_setzero_si256 __hotc_instruction("zero"),
    _mm256_undefined_si256 __hotc_instruction("zero");
__typeof__(__m256d(__m256d, __m256d))
    _mm256_add_pd __hotc_instruction("66 0F 58 r=v,m"),
    _mm256_sub_pd __hotc_instruction("66 0F 5C r=v,m"),
    _mm256_mul_pd __hotc_instruction("66 0F 59 r=v,m"),
    _mm256_div_pd __hotc_instruction("66 0F 5E r=v,m"),
    _mm256_min_pd __hotc_instruction("66 0F 5D r=v,m"),
    _mm256_max_pd __hotc_instruction("66 0F 5F r=v,m"),
    _mm256_and_pd __hotc_instruction("66 0F 54 r=v,m"),
    _mm256_andnot_pd __hotc_instruction("66 0F 55 r=v,m"),
    _mm256_or_pd __hotc_instruction("66 0F 56 r=v,m"),
    _mm256_xor_pd __hotc_instruction("66 0F 57 r=v,m"),
    _mm256_unpacklo_pd __hotc_instruction("66 0F 14 r=v,m"),
    _mm256_unpackhi_pd __hotc_instruction("66 0F 15 r=v,m"),
    _mm256_addsub_pd __hotc_instruction("66 0F D0 r=v,m"),
    _mm256_hadd_pd __hotc_instruction("66 0F 7C r=v,m"),
    _mm256_hsub_pd __hotc_instruction("66 0F 7D r=v,m");
__typeof__(__m256d(__m256d))
    _mm256_sqrt_pd __hotc_instruction("66 0F 51 r=m"),
    _mm256_movedup_pd __hotc_instruction("F2 0F 12 r=m");
__typeof__(__m256d(void))
    _mm256_setzero_pd __hotc_instruction("zero"),
    _mm256_undefined_pd __hotc_instruction("zero");
__typeof__(__m256(__m256i))
    _mm256_cvtepi32_ps __hotc_instruction("0F 5B r=m"),
    _mm256_castsi256_ps __hotc_instruction("cast");
__typeof__(__m256i(__m256))
    _mm256_cvtps_epi32 __hotc_instruction("66 0F 5B r=m"),
    _mm256_cvttps_epi32 __hotc_instruction("F3 0F 5B r=m"),
    _mm256_castps_si256 __hotc_instruction("cast");
__typeof__(__m128i(__m256d))
    _mm256_cvtpd_epi32 __hotc_instruction("F2 0F E6 r=m"),
    _mm256_cvttpd_epi32 __hotc_instruction("66 0F E6 r=m");
__typeof__(int(__m256i, __m256i))
    _mm256_testz_si256 __hotc_instruction("66 0F38 17 ?e=r,m"),
    _mm256_testc_si256 __hotc_instruction("66 0F38 17 ?b=r,m"),
    _mm256_testnzc_si256 __hotc_instruction("66 0F38 17 ?a=r,m");
__typeof__(__m256(__m256, int))
    _mm256_round_ps __hotc_instruction("66 0F3A 08 r=m,i"),
    _mm256_permute_ps __hotc_instruction("66 0F3A 04 r=m,i");
__typeof__(__m256d(__m256d, int))
    _mm256_round_pd __hotc_instruction("66 0F3A 09 r=m,i"),
    _mm256_permute_pd __hotc_instruction("66 0F3A 05 r=m,i");
__typeof__(int(__m256, __m256))
    _mm256_testz_ps __hotc_instruction("66 0F38 0E ?e=r,m"),
    _mm256_testc_ps __hotc_instruction("66 0F38 0E ?b=r,m"),
    _mm256_testnzc_ps __hotc_instruction("66 0F38 0E ?a=r,m");
__typeof__(int(__m256d, __m256d))
    _mm256_testz_pd __hotc_instruction("66 0F38 0F ?e=r,m"),
    _mm256_testc_pd __hotc_instruction("66 0F38 0F ?b=r,m"),
    _mm256_testnzc_pd __hotc_instruction("66 0F38 0F ?a=r,m");
__m256i _mm256_permute2f128_si256(__m256i, __m256i, int) __hotc_instruction("66 0F3A 06 r=v,m,i");
__m256 _mm256_insertf128_ps(__m256, __m128, int) __hotc_instruction("66 0F3A 18 r=v,m,i");
__m256d _mm256_insertf128_pd(__m256d, __m128d, int) __hotc_instruction("66 0F3A 18 r=v,m,i");
__m256i _mm256_insertf128_si256(__m256i, __m128i, int) __hotc_instruction("66 0F3A 18 r=v,m,i");
__m128 _mm256_extractf128_ps(__m256, int) __hotc_instruction("66 0F3A 19 m=r,i");
__m128d _mm256_extractf128_pd(__m256d, int) __hotc_instruction("66 0F3A 19 m=r,i");
__m128i _mm256_extractf128_si256(__m256i, int) __hotc_instruction("66 0F3A 19 m=r,i");
__m256d _mm256_broadcast_sd(const double *) __hotc_instruction("66 0F38 19 r=p");
__m256 _mm256_broadcast_ps(const __m128 *) __hotc_instruction("66 0F38 1A r=p");
__m256d _mm256_broadcast_pd(const __m128d *) __hotc_instruction("66 0F38 1A r=p");
__m256 _mm256_castps128_ps256(__m128) __hotc_instruction("cast");
__m128 _mm256_castps256_ps128(__m256) __hotc_instruction("cast");
__m256d _mm256_castpd128_pd256(__m128d) __hotc_instruction("cast");
__m128d _mm256_castpd256_pd128(__m256d) __hotc_instruction("cast");
__m256i _mm256_castsi128_si256(__m128i) __hotc_instruction("cast");
__m128i _mm256_castsi256_si128(__m256i) __hotc_instruction("cast");
int _mm256_movemask_ps(__m256) __hotc_instruction("0F 50 r=m");
void _mm256_stream_ps(float *, __m256) __hotc_instruction("0F 2B =p,r");
__m256 _mm256_set1_ps(float) __hotc_instruction("splat");
float _mm256_cvtss_f32(__m256) __hotc_instruction("cast");
__m256i _mm256_set1_epi8(char) __hotc_instruction("splat");
__m256i _mm256_set1_epi16(short) __hotc_instruction("splat");
__m256i _mm256_set1_epi32(int) __hotc_instruction("splat");
__m256i _mm256_set1_epi64x(long long) __hotc_instruction("splat");
void _mm256_stream_si256(__m256i *, __m256i) __hotc_instruction("66 0F E7 =p,r");
int _mm256_movemask_pd(__m256d) __hotc_instruction("66 0F 50 r=m");
void _mm256_stream_pd(double *, __m256d) __hotc_instruction("66 0F 2B =p,r");
__m256d _mm256_set1_pd(double) __hotc_instruction("splat");
double _mm256_cvtsd_f64(__m256d) __hotc_instruction("cast");
__m256d _mm256_cvtepi32_pd(__m128i) __hotc_instruction("F3 0F E6 r=m");
__m256d _mm256_cvtps_pd(__m128) __hotc_instruction("0F 5A r=m");
__m128 _mm256_cvtpd_ps(__m256d) __hotc_instruction("66 0F 5A r=m");
__m256d _mm256_castps_pd(__m256) __hotc_instruction("cast");
__m256 _mm256_castpd_ps(__m256d) __hotc_instruction("cast");
__m256i _mm256_castpd_si256(__m256d) __hotc_instruction("cast");
__m256d _mm256_castsi256_pd(__m256i) __hotc_instruction("cast");
__m256i _mm256_lddqu_si256(const __m256i *) __hotc_instruction("F2 0F F0 r=p");
__m256 _mm256_blendv_ps(__m256, __m256, __m256) __hotc_instruction("66 0F3A 4A r=v,m,x");
__m256d _mm256_blendv_pd(__m256d, __m256d, __m256d) __hotc_instruction("66 0F3A 4B r=v,m,x");
__m256 _mm256_permutevar_ps(__m256, __m256i) __hotc_instruction("66 0F38 0C r=v,m");
__m256d _mm256_permutevar_pd(__m256d, __m256i) __hotc_instruction("66 0F38 0D r=v,m");
__m256 _mm256_broadcast_ss(const float *) __hotc_instruction("66 0F38 18 r=p");
__m256 _mm256_maskload_ps(const float *, __m256i) __hotc_instruction("66 0F38 2C r=p,v");
__m256d _mm256_maskload_pd(const double *, __m256i) __hotc_instruction("66 0F38 2D r=p,v");
void _mm256_maskstore_ps(float *, __m256i, __m256) __hotc_instruction("66 0F38 2E =p,v,r");
void _mm256_maskstore_pd(double *, __m256i, __m256d) __hotc_instruction("66 0F38 2F =p,v,r");

/* These are static, so that a program may define them too: hotc says that it is gcc 7, which
   lacks them. */
static __typeof__(__m256(__m128, __m128))
    _mm256_set_m128 __hotc_instruction("66 0F3A 18 01 r=m,v"),
    _mm256_setr_m128 __hotc_instruction("66 0F3A 18 01 r=v,m");
static __typeof__(__m256d(__m128d, __m128d))
    _mm256_set_m128d __hotc_instruction("66 0F3A 18 01 r=m,v"),
    _mm256_setr_m128d __hotc_instruction("66 0F3A 18 01 r=v,m");
static __typeof__(__m256i(__m128i, __m128i))
    _mm256_set_m128i __hotc_instruction("66 0F3A 18 01 r=m,v"),
    _mm256_setr_m128i __hotc_instruction("66 0F3A 18 01 r=v,m");
static __m256 _mm256_zextps128_ps256(__m128) __hotc_instruction("66 0F3A 06 80 r=vm");
static __m256d _mm256_zextpd128_pd256(__m128d) __hotc_instruction("66 0F3A 06 80 r=vm");
static __m256i _mm256_zextsi128_si256(__m128i) __hotc_instruction("66 0F3A 06 80 r=vm");

#define _mm256_floor_ps(a) _mm256_round_ps(a, _MM_FROUND_FLOOR)
#define _mm256_floor_pd(a) _mm256_round_pd(a, _MM_FROUND_FLOOR)
#define _mm256_ceil_ps(a) _mm256_round_ps(a, _MM_FROUND_CEIL)
#define _mm256_ceil_pd(a) _mm256_round_pd(a, _MM_FROUND_CEIL)

/* The compiler clears the upper halves itself, where no variable lives in them. */
#define _mm256_zeroupper() ((void)0)
#define _mm256_zeroall() ((void)0)

__HOTC_INTRINSIC __m256 _mm256_load_ps(const float *__p) { return *(__m256 *)__p; }
__HOTC_INTRINSIC __m256 _mm256_loadu_ps(const float *__p) { return *(__m256_u *)__p; }
__HOTC_INTRINSIC void _mm256_store_ps(float *__p, __m256 __a) { *(__m256 *)__p = __a; }
__HOTC_INTRINSIC void _mm256_storeu_ps(float *__p, __m256 __a) { *(__m256_u *)__p = __a; }
__HOTC_INTRINSIC __m256 _mm256_loadu2_m128(const float *__high, const float *__low) {
    return _mm256_set_m128(_mm_loadu_ps(__high), _mm_loadu_ps(__low));
}
__HOTC_INTRINSIC void _mm256_storeu2_m128(float *__high, float *__low, __m256 __a) {
    _mm_storeu_ps(__low, _mm256_castps256_ps128(__a));
    _mm_storeu_ps(__high, _mm256_extractf128_ps(__a, 1));
}

__HOTC_INTRINSIC __m256d _mm256_load_pd(const double *__p) { return *(__m256d *)__p; }
__HOTC_INTRINSIC __m256d _mm256_loadu_pd(const double *__p) { return *(__m256d_u *)__p; }
__HOTC_INTRINSIC void _mm256_store_pd(double *__p, __m256d __a) { *(__m256d *)__p = __a; }
__HOTC_INTRINSIC void _mm256_storeu_pd(double *__p, __m256d __a) { *(__m256d_u *)__p = __a; }
__HOTC_INTRINSIC __m256d _mm256_loadu2_m128d(const double *__high, const double *__low) {
    return _mm256_set_m128d(_mm_loadu_pd(__high), _mm_loadu_pd(__low));
}
__HOTC_INTRINSIC void _mm256_storeu2_m128d(double *__high, double *__low, __m256d __a) {
    _mm_storeu_pd(__low, _mm256_castpd256_pd128(__a));
    _mm_storeu_pd(__high, _mm256_extractf128_pd(__a, 1));
}

__HOTC_INTRINSIC __m256i _mm256_load_si256(const __m256i *__p) { return *__p; }
__HOTC_INTRINSIC __m256i _mm256_loadu_si256(const __m256i_u *__p) { return *__p; }
__HOTC_INTRINSIC void _mm256_store_si256(__m256i *__p, __m256i __a) { *__p = __a; }
__HOTC_INTRINSIC void _mm256_storeu_si256(__m256i_u *__p, __m256i __a) { *__p = __a; }
__HOTC_INTRINSIC __m256i _mm256_loadu2_m128i(const __m128i_u *__high, const __m128i_u *__low) {
    return _mm256_set_m128i(_mm_loadu_si128(__high), _mm_loadu_si128(__low));
}
__HOTC_INTRINSIC void _mm256_storeu2_m128i(__m128i_u *__high, __m128i_u *__low, __m256i __a) {
    _mm_storeu_si128(__low, _mm256_castsi256_si128(__a));
    _mm_storeu_si128(__high, _mm256_extractf128_si256(__a, 1));
}

#define _mm256_cvtsi256_si32(a) _mm_cvtsi128_si32(_mm256_castsi256_si128(a))
#define _mm256_extract_epi8(a, n) _mm_extract_epi8(_mm256_extractf128_si256(a, (n) >> 4), (n) & 15)
#define _mm256_extract_epi16(a, n) _mm_extract_epi16(_mm256_extractf128_si256(a, (n) >> 3), (n) & 7)
#define _mm256_extract_epi32(a, n) _mm_extract_epi32(_mm256_extractf128_si256(a, (n) >> 2), (n) & 3)
#define _mm256_extract_epi64(a, n) _mm_extract_epi64(_mm256_extractf128_si256(a, (n) >> 1), (n) & 1)
__HOTC_INTRINSIC __m256i _mm256_insert_epi8(__m256i __a, int __b, const int __n) {
    __v32qi __lanes = (__v32qi)__a;
    __lanes[__n & 31] = __b;
    return (__m256i)__lanes;
}
__HOTC_INTRINSIC __m256i _mm256_insert_epi16(__m256i __a, int __b, const int __n) {
    __v16hi __lanes = (__v16hi)__a;
    __lanes[__n & 15] = __b;
    return (__m256i)__lanes;
}
#define _mm256_insert_epi32(a, b, n) \
    ((__m256i)_mm256_blend_ps(_mm256_castsi256_ps(a), (__m256)_mm256_set1_epi32(b), 1 << (n)))
#define _mm256_insert_epi64(a, b, n) \
    ((__m256i)_mm256_blend_pd(_mm256_castsi256_pd(a), (__m256d)_mm256_set1_epi64x(b), 1 << (n)))

__HOTC_INTRINSIC __m256 _mm256_setr_ps(float __a, float __b, float __c, float __d, float __e,
    float __f, float __g, float __h) {
    return _mm256_setr_m128(_mm_setr_ps(__a, __b, __c, __d), _mm_setr_ps(__e, __f, __g, __h));
}
__HOTC_INTRINSIC __m256 _mm256_set_ps(float __a, float __b, float __c, float __d, float __e,
    float __f, float __g, float __h) {
    return _mm256_setr_ps(__h, __g, __f, __e, __d, __c, __b, __a);
}
__HOTC_INTRINSIC __m256d _mm256_setr_pd(double __a, double __b, double __c, double __d) {
    return _mm256_setr_m128d(_mm_setr_pd(__a, __b), _mm_setr_pd(__c, __d));
}
__HOTC_INTRINSIC __m256d _mm256_set_pd(double __a, double __b, double __c, double __d) {
    return _mm256_setr_pd(__d, __c, __b, __a);
}
__HOTC_INTRINSIC __m256i _mm256_setr_epi64x(long long __a, long long __b, long long __c,
    long long __d) {
    return _mm256_setr_m128i(_mm_set_epi64x(__b, __a), _mm_set_epi64x(__d, __c));
}
__HOTC_INTRINSIC __m256i _mm256_set_epi64x(long long __a, long long __b, long long __c,
    long long __d) {
    return _mm256_setr_epi64x(__d, __c, __b, __a);
}
__HOTC_INTRINSIC __m256i _mm256_setr_epi32(int __a, int __b, int __c, int __d, int __e, int __f,
    int __g, int __h) {
    return _mm256_setr_m128i(_mm_setr_epi32(__a, __b, __c, __d), _mm_setr_epi32(__e, __f, __g,
        __h));
}
__HOTC_INTRINSIC __m256i _mm256_set_epi32(int __a, int __b, int __c, int __d, int __e, int __f,
    int __g, int __h) {
    return _mm256_setr_epi32(__h, __g, __f, __e, __d, __c, __b, __a);
}
__HOTC_INTRINSIC __m256i _mm256_setr_epi16(short __a, short __b, short __c, short __d, short __e,
    short __f, short __g, short __h, short __i, short __j, short __k, short __l, short __m,
    short __n, short __o, short __p) {
    return _mm256_setr_m128i(_mm_setr_epi16(__a, __b, __c, __d, __e, __f, __g, __h),
        _mm_setr_epi16(__i, __j, __k, __l, __m, __n, __o, __p));
}
__HOTC_INTRINSIC __m256i _mm256_set_epi16(short __a, short __b, short __c, short __d, short __e,
    short __f, short __g, short __h, short __i, short __j, short __k, short __l, short __m,
    short __n, short __o, short __p) {
    return _mm256_setr_epi16(__p, __o, __n, __m, __l, __k, __j, __i, __h, __g, __f, __e, __d, __c,
        __b, __a);
}
__HOTC_INTRINSIC __m256i _mm256_setr_epi8(char __a, char __b, char __c, char __d, char __e,
    char __f, char __g, char __h, char __i, char __j, char __k, char __l, char __m, char __n,
    char __o, char __p, char __q, char __r, char __s, char __t, char __u, char __v, char __w,
    char __x, char __y, char __z, char __A, char __B, char __C, char __D, char __E, char __F) {
    return _mm256_setr_m128i(_mm_setr_epi8(__a, __b, __c, __d, __e, __f, __g, __h, __i, __j, __k,
        __l, __m, __n, __o, __p), _mm_setr_epi8(__q, __r, __s, __t, __u, __v, __w, __x, __y, __z,
        __A, __B, __C, __D, __E, __F));
}
__HOTC_INTRINSIC __m256i _mm256_set_epi8(char __a, char __b, char __c, char __d, char __e, char __f,
    char __g, char __h, char __i, char __j, char __k, char __l, char __m, char __n, char __o,
    char __p, char __q, char __r, char __s, char __t, char __u, char __v, char __w, char __x,
    char __y, char __z, char __A, char __B, char __C, char __D, char __E, char __F) {
    return _mm256_setr_epi8(__F, __E, __D, __C, __B, __A, __z, __y, __x, __w, __v, __u, __t, __s,
        __r, __q, __p, __o, __n, __m, __l, __k, __j, __i, __h, __g, __f, __e, __d, __c, __b, __a);
}

#endif
