/* SSE2: two doubles, and 16 bytes of integers. */
#ifndef _EMMINTRIN_H_INCLUDED
#define _EMMINTRIN_H_INCLUDED

#include <xmmintrin.h>

typedef double __m128d __attribute__((__vector_size__(16), __may_alias__));
typedef __m128d __m128d_u __attribute__((__aligned__(1)));
typedef long long __m128i __attribute__((__vector_size__(16), __may_alias__));
typedef __m128i __m128i_u __attribute__((__aligned__(1)));
typedef double __v2df __attribute__((__vector_size__(16)));
typedef char __v16qi __attribute__((__vector_size__(16)));
typedef unsigned char __v16qu __attribute__((__vector_size__(16)));
typedef short __v8hi __attribute__((__vector_size__(16)));
typedef unsigned short __v8hu __attribute__((__vector_size__(16)));
typedef int __v4si __attribute__((__vector_size__(16)));
typedef unsigned int __v4su __attribute__((__vector_size__(16)));
typedef long long __v2di __attribute__((__vector_size__(16)));
typedef unsigned long long __v2du __attribute__((__vector_size__(16)));
typedef signed char __v16qs __attribute__((__vector_size__(16)));
typedef unsigned short __hotc_u16_u __attribute__((__may_alias__, __aligned__(1)));

#define _MM_SHUFFLE2(y, x) ((y) << 1 | (x))

__typeof__(__m128i(__m128i, __m128i))
    _mm_add_epi8 __hotc_instruction("66 0F FC r=v,m"),
    _mm_add_epi16 __hotc_instruction("66 0F FD r=v,m"),
    _mm_add_epi32 __hotc_instruction("66 0F FE r=v,m"),
    _mm_add_epi64 __hotc_instruction("66 0F D4 r=v,m"),
    _mm_adds_epi8 __hotc_instruction("66 0F EC r=v,m"),
    _mm_adds_epi16 __hotc_instruction("66 0F ED r=v,m"),
    _mm_adds_epu8 __hotc_instruction("66 0F DC r=v,m"),
    _mm_adds_epu16 __hotc_instruction("66 0F DD r=v,m"),
    _mm_sub_epi8 __hotc_instruction("66 0F F8 r=v,m"),
    _mm_sub_epi16 __hotc_instruction("66 0F F9 r=v,m"),
    _mm_sub_epi32 __hotc_instruction("66 0F FA r=v,m"),
    _mm_sub_epi64 __hotc_instruction("66 0F FB r=v,m"),
    _mm_subs_epi8 __hotc_instruction("66 0F E8 r=v,m"),
    _mm_subs_epi16 __hotc_instruction("66 0F E9 r=v,m"),
    _mm_subs_epu8 __hotc_instruction("66 0F D8 r=v,m"),
    _mm_subs_epu16 __hotc_instruction("66 0F D9 r=v,m"),
    _mm_madd_epi16 __hotc_instruction("66 0F F5 r=v,m"),
    _mm_mulhi_epi16 __hotc_instruction("66 0F E5 r=v,m"),
    _mm_mulhi_epu16 __hotc_instruction("66 0F E4 r=v,m"),
    _mm_mullo_epi16 __hotc_instruction("66 0F D5 r=v,m"),
    _mm_mul_epu32 __hotc_instruction("66 0F F4 r=v,m"),
    _mm_avg_epu8 __hotc_instruction("66 0F E0 r=v,m"),
    _mm_avg_epu16 __hotc_instruction("66 0F E3 r=v,m"),
    _mm_sad_epu8 __hotc_instruction("66 0F F6 r=v,m"),
    _mm_min_epi16 __hotc_instruction("66 0F EA r=v,m"),
    _mm_min_epu8 __hotc_instruction("66 0F DA r=v,m"),
    _mm_max_epi16 __hotc_instruction("66 0F EE r=v,m"),
    _mm_max_epu8 __hotc_instruction("66 0F DE r=v,m"),
    _mm_and_si128 __hotc_instruction("66 0F DB r=v,m"),
    _mm_andnot_si128 __hotc_instruction("66 0F DF r=v,m"),
    _mm_or_si128 __hotc_instruction("66 0F EB r=v,m"),
    _mm_xor_si128 __hotc_instruction("66 0F EF r=v,m"),
    _mm_cmpeq_epi8 __hotc_instruction("66 0F 74 r=v,m"),
    _mm_cmpeq_epi16 __hotc_instruction("66 0F 75 r=v,m"),
    _mm_cmpeq_epi32 __hotc_instruction("66 0F 76 r=v,m"),
    _mm_cmpgt_epi8 __hotc_instruction("66 0F 64 r=v,m"),
    _mm_cmpgt_epi16 __hotc_instruction("66 0F 65 r=v,m"),
    _mm_cmpgt_epi32 __hotc_instruction("66 0F 66 r=v,m"),
    _mm_cmplt_epi8 __hotc_instruction("66 0F 64 r=m,v"),
    _mm_cmplt_epi16 __hotc_instruction("66 0F 65 r=m,v"),
    _mm_cmplt_epi32 __hotc_instruction("66 0F 66 r=m,v"),
    _mm_packs_epi16 __hotc_instruction("66 0F 63 r=v,m"),
    _mm_packs_epi32 __hotc_instruction("66 0F 6B r=v,m"),
    _mm_packus_epi16 __hotc_instruction("66 0F 67 r=v,m"),
    _mm_unpacklo_epi8 __hotc_instruction("66 0F 60 r=v,m"),
    _mm_unpacklo_epi16 __hotc_instruction("66 0F 61 r=v,m"),
    _mm_unpacklo_epi32 __hotc_instruction("66 0F 62 r=v,m"),
    _mm_unpacklo_epi64 __hotc_instruction("66 0F 6C r=v,m"),
    _mm_unpackhi_epi8 __hotc_instruction("66 0F 68 r=v,m"),
    _mm_unpackhi_epi16 __hotc_instruction("66 0F 69 r=v,m"),
    _mm_unpackhi_epi32 __hotc_instruction("66 0F 6A r=v,m"),
    _mm_unpackhi_epi64 __hotc_instruction("66 0F 6D r=v,m"),
    _mm_sll_epi16 __hotc_instruction("66 0F F1 r=v,m"),
    _mm_sll_epi32 __hotc_instruction("66 0F F2 r=v,m"),
    _mm_sll_epi64 __hotc_instruction("66 0F F3 r=v,m"),
    _mm_srl_epi16 __hotc_instruction("66 0F D1 r=v,m"),
    _mm_srl_epi32 __hotc_instruction("66 0F D2 r=v,m"),
    _mm_srl_epi64 __hotc_instruction("66 0F D3 r=v,m"),
    _mm_sra_epi16 __hotc_instruction("66 0F E1 r=v,m"),
    _mm_sra_epi32 __hotc_instruction("66 0F E2 r=v,m");
__typeof__(__m128i(__m128i, int))
    _mm_slli_epi16 __hotc_instruction("66 0F 71 /6 v=m,i | 66 0F F1 r=v,n"),
    _mm_slli_epi32 __hotc_instruction("66 0F 72 /6 v=m,i | 66 0F F2 r=v,n"),
    _mm_slli_epi64 __hotc_instruction("66 0F 73 /6 v=m,i | 66 0F F3 r=v,n"),
    _mm_srli_epi16 __hotc_instruction("66 0F 71 /2 v=m,i | 66 0F D1 r=v,n"),
    _mm_srli_epi32 __hotc_instruction("66 0F 72 /2 v=m,i | 66 0F D2 r=v,n"),
    _mm_srli_epi64 __hotc_instruction("66 0F 73 /2 v=m,i | 66 0F D3 r=v,n"),
    _mm_srai_epi16 __hotc_instruction("66 0F 71 /4 v=m,i | 66 0F E1 r=v,n"),
    _mm_srai_epi32 __hotc_instruction("66 0F 72 /4 v=m,i | 66 0F E2 r=v,n"),
    _mm_slli_si128 __hotc_instruction("66 0F 73 /7 v=m,i"),
    _mm_bslli_si128 __hotc_instruction("66 0F 73 /7 v=m,i"),
    _mm_srli_si128 __hotc_instruction("66 0F 73 /3 v=m,i"),
    _mm_bsrli_si128 __hotc_instruction("66 0F 73 /3 v=m,i"),
    _mm_shuffle_epi32 __hotc_instruction("66 0F 70 r=m,i"),
    _mm_shufflelo_epi16 __hotc_instruction("F2 0F 70 r=m,i"),
    _mm_shufflehi_epi16 __hotc_instruction("F3 0F 70 r=m,i");
__typeof__(int(__m128i))
    _mm_movemask_epi8 __hotc_instruction("66 0F D7 r=m"),
    _mm_cvtsi128_si32 __hotc_instruction("66 0F 7E m=r");
__typeof__(long long(__m128i))
    _mm_cvtsi128_si64 __hotc_instruction("66 W 0F 7E m=r"),
    _mm_cvtsi128_si64x __hotc_instruction("66 W 0F 7E m=r");
__typeof__(__m128i(int))
    _mm_cvtsi32_si128 __hotc_instruction("66 0F 6E r=m"),
    _mm_set1_epi32 __hotc_instruction("splat");
__typeof__(__m128i(long long))
    _mm_cvtsi64_si128 __hotc_instruction("66 W 0F 6E r=m"),
    _mm_cvtsi64x_si128 __hotc_instruction("66 W 0F 6E r=m"),
    _mm_set1_epi64x __hotc_instruction("splat");
__typeof__(__m128i(void))
    _mm_setzero_si128 __hotc_instruction("zero"),
    _mm_undefined_si128 __hotc_instruction("zero");
__typeof__(__m128i(const void *))
    _mm_loadu_si64 __hotc_instruction("F3 0F 7E r=p"),
    _mm_loadu_si32 __hotc_instruction("66 0F 6E r=p");
__typeof__(void(void *, __m128i))
    _mm_storeu_si64 __hotc_instruction("66 0F D6 =p,r"),
    _mm_storeu_si32 __hotc_instruction("66 0F 7E =p,r");
__typeof__(void(void))
    _mm_lfence __hotc_instruction("0F AE E8 ="),
    _mm_mfence __hotc_instruction("0F AE F0 =");
int _mm_extract_epi16(__m128i, int) __hotc_instruction("66 0F C5 r=m,i");
__m128i _mm_insert_epi16(__m128i, int, int) __hotc_instruction("66 0F C4 r=v,m,i");
__m128i _mm_move_epi64(__m128i) __hotc_instruction("F3 0F 7E r=m");
__m128i _mm_set1_epi8(char) __hotc_instruction("splat");
__m128i _mm_set1_epi16(short) __hotc_instruction("splat");
__m128i _mm_loadl_epi64(const __m128i_u *) __hotc_instruction("F3 0F 7E r=p");
void _mm_storel_epi64(__m128i_u *, __m128i) __hotc_instruction("66 0F D6 =p,r");
void _mm_stream_si128(__m128i *, __m128i) __hotc_instruction("66 0F E7 =p,r");
void _mm_stream_si32(int *, int) __hotc_instruction("0F C3 =p,r");
void _mm_stream_si64(long long *, long long) __hotc_instruction("W 0F C3 =p,r");
void _mm_maskmoveu_si128(__m128i, __m128i, char *) __hotc_instruction("66 0F F7 =r,m,D");
void _mm_clflush(const void *) __hotc_instruction("0F AE /7 =p");

__typeof__(__m128d(__m128d, __m128d))
    _mm_add_pd __hotc_instruction("66 0F 58 r=v,m"),
    _mm_sub_pd __hotc_instruction("66 0F 5C r=v,m"),
    _mm_mul_pd __hotc_instruction("66 0F 59 r=v,m"),
    _mm_div_pd __hotc_instruction("66 0F 5E r=v,m"),
    _mm_min_pd __hotc_instruction("66 0F 5D r=v,m"),
    _mm_max_pd __hotc_instruction("66 0F 5F r=v,m"),
    _mm_and_pd __hotc_instruction("66 0F 54 r=v,m"),
    _mm_andnot_pd __hotc_instruction("66 0F 55 r=v,m"),
    _mm_or_pd __hotc_instruction("66 0F 56 r=v,m"),
    _mm_xor_pd __hotc_instruction("66 0F 57 r=v,m"),
    _mm_unpacklo_pd __hotc_instruction("66 0F 14 r=v,m"),
    _mm_unpackhi_pd __hotc_instruction("66 0F 15 r=v,m"),
    _mm_cmpeq_pd __hotc_instruction("66 0F C2 00 r=v,m"),
    _mm_cmplt_pd __hotc_instruction("66 0F C2 01 r=v,m"),
    _mm_cmple_pd __hotc_instruction("66 0F C2 02 r=v,m"),
    _mm_cmpunord_pd __hotc_instruction("66 0F C2 03 r=v,m"),
    _mm_cmpneq_pd __hotc_instruction("66 0F C2 04 r=v,m"),
    _mm_cmpnlt_pd __hotc_instruction("66 0F C2 05 r=v,m"),
    _mm_cmpnle_pd __hotc_instruction("66 0F C2 06 r=v,m"),
    _mm_cmpord_pd __hotc_instruction("66 0F C2 07 r=v,m"),
    _mm_cmpgt_pd __hotc_instruction("66 0F C2 01 r=m,v"),
    _mm_cmpge_pd __hotc_instruction("66 0F C2 02 r=m,v"),
    _mm_cmpngt_pd __hotc_instruction("66 0F C2 05 r=m,v"),
    _mm_cmpnge_pd __hotc_instruction("66 0F C2 06 r=m,v"),
    _mm_add_sd __hotc_instruction("F2 0F 58 r=v,m"),
    _mm_sub_sd __hotc_instruction("F2 0F 5C r=v,m"),
    _mm_mul_sd __hotc_instruction("F2 0F 59 r=v,m"),
    _mm_div_sd __hotc_instruction("F2 0F 5E r=v,m"),
    _mm_min_sd __hotc_instruction("F2 0F 5D r=v,m"),
    _mm_max_sd __hotc_instruction("F2 0F 5F r=v,m"),
    _mm_move_sd __hotc_instruction("F2 0F 10 r=v,m"),
    _mm_cmpeq_sd __hotc_instruction("F2 0F C2 00 r=v,m"),
    _mm_cmplt_sd __hotc_instruction("F2 0F C2 01 r=v,m"),
    _mm_cmple_sd __hotc_instruction("F2 0F C2 02 r=v,m"),
    _mm_cmpunord_sd __hotc_instruction("F2 0F C2 03 r=v,m"),
    _mm_cmpneq_sd __hotc_instruction("F2 0F C2 04 r=v,m"),
    _mm_cmpnlt_sd __hotc_instruction("F2 0F C2 05 r=v,m"),
    _mm_cmpnle_sd __hotc_instruction("F2 0F C2 06 r=v,m"),
    _mm_cmpord_sd __hotc_instruction("F2 0F C2 07 r=v,m"),
    _mm_sqrt_sd __hotc_instruction("F2 0F 51 r=v,m");
__typeof__(int(__m128d, __m128d))
    _mm_comigt_sd __hotc_instruction("66 0F 2F ?a=r,m"),
    _mm_comige_sd __hotc_instruction("66 0F 2F ?ae=r,m"),
    _mm_comilt_sd __hotc_instruction("66 0F 2F ?a=m,r"),
    _mm_comile_sd __hotc_instruction("66 0F 2F ?ae=m,r"),
    _mm_ucomigt_sd __hotc_instruction("66 0F 2E ?a=r,m"),
    _mm_ucomige_sd __hotc_instruction("66 0F 2E ?ae=r,m"),
    _mm_ucomilt_sd __hotc_instruction("66 0F 2E ?a=m,r"),
    _mm_ucomile_sd __hotc_instruction("66 0F 2E ?ae=m,r");
__typeof__(int(__m128d))
    _mm_movemask_pd __hotc_instruction("66 0F 50 r=m"),
    _mm_cvtsd_si32 __hotc_instruction("F2 0F 2D r=m"),
    _mm_cvttsd_si32 __hotc_instruction("F2 0F 2C r=m");
__typeof__(void(double *, __m128d))
    _mm_stream_pd __hotc_instruction("66 0F 2B =p,r"),
    _mm_store_sd __hotc_instruction("F2 0F 11 =p,r"),
    _mm_storel_pd __hotc_instruction("66 0F 13 =p,r"),
    _mm_storeh_pd __hotc_instruction("66 0F 17 =p,r");
__typeof__(__m128d(__m128d, long long))
    _mm_cvtsi64_sd __hotc_instruction("F2 W 0F 2A r=v,m"),
    _mm_cvtsi64x_sd __hotc_instruction("F2 W 0F 2A r=v,m");
__typeof__(long long(__m128d))
    _mm_cvtsd_si64 __hotc_instruction("F2 W 0F 2D r=m"),
    _mm_cvtsd_si64x __hotc_instruction("F2 W 0F 2D r=m"),
    _mm_cvttsd_si64 __hotc_instruction("F2 W 0F 2C r=m"),
    _mm_cvttsd_si64x __hotc_instruction("F2 W 0F 2C r=m");
__typeof__(__m128d(void))
    _mm_setzero_pd __hotc_instruction("zero"),
    _mm_undefined_pd __hotc_instruction("zero");
__typeof__(__m128d(double))
    _mm_set1_pd __hotc_instruction("splat"),
    _mm_set_pd1 __hotc_instruction("splat");
__typeof__(__m128d(__m128d, const double *))
    _mm_loadl_pd __hotc_instruction("66 0F 12 r=v,p"),
    _mm_loadh_pd __hotc_instruction("66 0F 16 r=v,p");
__m128d _mm_sqrt_pd(__m128d) __hotc_instruction("66 0F 51 r=m");
__m128d _mm_shuffle_pd(__m128d, __m128d, int) __hotc_instruction("66 0F C6 r=v,m,i");
__m128d _mm_load_sd(const double *) __hotc_instruction("F2 0F 10 r=p");
__m128d _mm_cvtsi32_sd(__m128d, int) __hotc_instruction("F2 0F 2A r=v,m");
double _mm_cvtsd_f64(__m128d) __hotc_instruction("cast");
/* The double in the first lane, and anything in the other. */
__m128d __hotc_lane_pd(double) __hotc_instruction("cast");

__typeof__(__m128(__m128i))
    _mm_cvtepi32_ps __hotc_instruction("0F 5B r=m"),
    _mm_castsi128_ps __hotc_instruction("cast");
__typeof__(__m128d(__m128i))
    _mm_cvtepi32_pd __hotc_instruction("F3 0F E6 r=m"),
    _mm_castsi128_pd __hotc_instruction("cast");
__typeof__(__m128i(__m128))
    _mm_cvtps_epi32 __hotc_instruction("66 0F 5B r=m"),
    _mm_cvttps_epi32 __hotc_instruction("F3 0F 5B r=m"),
    _mm_castps_si128 __hotc_instruction("cast");
__typeof__(__m128d(__m128))
    _mm_cvtps_pd __hotc_instruction("0F 5A r=m"),
    _mm_castps_pd __hotc_instruction("cast");
__typeof__(__m128i(__m128d))
    _mm_cvtpd_epi32 __hotc_instruction("F2 0F E6 r=m"),
    _mm_cvttpd_epi32 __hotc_instruction("66 0F E6 r=m"),
    _mm_castpd_si128 __hotc_instruction("cast");
__typeof__(__m128(__m128d))
    _mm_cvtpd_ps __hotc_instruction("66 0F 5A r=m"),
    _mm_castpd_ps __hotc_instruction("cast");
__m128 _mm_cvtsd_ss(__m128, __m128d) __hotc_instruction("F2 0F 5A r=v,m");
__m128d _mm_cvtss_sd(__m128d, __m128) __hotc_instruction("F3 0F 5A r=v,m");

__HOTC_INTRINSIC __m128d _mm_cmpgt_sd(__m128d __a, __m128d __b) {
    return _mm_move_sd(__a, _mm_cmplt_sd(__b, __a));
}
__HOTC_INTRINSIC __m128d _mm_cmpge_sd(__m128d __a, __m128d __b) {
    return _mm_move_sd(__a, _mm_cmple_sd(__b, __a));
}
__HOTC_INTRINSIC __m128d _mm_cmpngt_sd(__m128d __a, __m128d __b) {
    return _mm_move_sd(__a, _mm_cmpnlt_sd(__b, __a));
}
__HOTC_INTRINSIC __m128d _mm_cmpnge_sd(__m128d __a, __m128d __b) {
    return _mm_move_sd(__a, _mm_cmpnle_sd(__b, __a));
}
__HOTC_INTRINSIC int _mm_ucomieq_sd(__m128d __a, __m128d __b) {
    return _mm_cvtsd_f64(__a) == _mm_cvtsd_f64(__b);
}
__HOTC_INTRINSIC int _mm_ucomineq_sd(__m128d __a, __m128d __b) {
    return _mm_cvtsd_f64(__a) != _mm_cvtsd_f64(__b);
}
#define _mm_comieq_sd _mm_ucomieq_sd
#define _mm_comineq_sd _mm_ucomineq_sd
__HOTC_INTRINSIC __m128d _mm_load_pd(const double *__p) { return *(__m128d *)__p; }
__HOTC_INTRINSIC __m128d _mm_loadu_pd(const double *__p) { return *(__m128d_u *)__p; }
__HOTC_INTRINSIC void _mm_store_pd(double *__p, __m128d __a) { *(__m128d *)__p = __a; }
__HOTC_INTRINSIC void _mm_storeu_pd(double *__p, __m128d __a) { *(__m128d_u *)__p = __a; }
__HOTC_INTRINSIC __m128d _mm_load1_pd(const double *__p) { return _mm_set1_pd(*__p); }
__HOTC_INTRINSIC __m128d _mm_loadr_pd(const double *__p) {
    return _mm_shuffle_pd(*(__m128d *)__p, *(__m128d *)__p, 1);
}
__HOTC_INTRINSIC void _mm_store1_pd(double *__p, __m128d __a) {
    *(__m128d *)__p = _mm_shuffle_pd(__a, __a, 0);
}
__HOTC_INTRINSIC void _mm_storer_pd(double *__p, __m128d __a) {
    *(__m128d *)__p = _mm_shuffle_pd(__a, __a, 1);
}
#define _mm_load_pd1 _mm_load1_pd
#define _mm_store_pd1 _mm_store1_pd
__HOTC_INTRINSIC __m128d _mm_set_sd(double __a) {
    return _mm_move_sd(_mm_setzero_pd(), __hotc_lane_pd(__a));
}
__HOTC_INTRINSIC __m128d _mm_setr_pd(double __a, double __b) {
    return _mm_unpacklo_pd(__hotc_lane_pd(__a), __hotc_lane_pd(__b));
}
__HOTC_INTRINSIC __m128d _mm_set_pd(double __a, double __b) { return _mm_setr_pd(__b, __a); }

__HOTC_INTRINSIC __m128i _mm_load_si128(const __m128i *__p) { return *__p; }
__HOTC_INTRINSIC __m128i _mm_loadu_si128(const __m128i_u *__p) { return *__p; }
__HOTC_INTRINSIC void _mm_store_si128(__m128i *__p, __m128i __a) { *__p = __a; }
__HOTC_INTRINSIC void _mm_storeu_si128(__m128i_u *__p, __m128i __a) { *__p = __a; }
__HOTC_INTRINSIC __m128i _mm_loadu_si16(const void *__p) {
    return _mm_cvtsi32_si128(*(__hotc_u16_u *)__p);
}
__HOTC_INTRINSIC void _mm_storeu_si16(void *__p, __m128i __a) {
    *(__hotc_u16_u *)__p = _mm_cvtsi128_si32(__a);
}

/* Lanes are joined as integers, so that constant ones fold into two 64-bit moves. */
#define __hotc_join8(low, high) ((unsigned char)low | (unsigned)high << 8)
#define __hotc_join16(low, high) ((unsigned short)low | (unsigned)high << 16)
#define __hotc_join32(low, high) ((unsigned)low | (unsigned long long)high << 32)
__HOTC_INTRINSIC __m128i _mm_set_epi64x(long long __a, long long __b) {
    return _mm_unpacklo_epi64(_mm_cvtsi64_si128(__b), _mm_cvtsi64_si128(__a));
}
__HOTC_INTRINSIC __m128i _mm_setr_epi32(int __a, int __b, int __c, int __d) {
    return _mm_set_epi64x(__hotc_join32(__c, __d), __hotc_join32(__a, __b));
}
__HOTC_INTRINSIC __m128i _mm_set_epi32(int __a, int __b, int __c, int __d) {
    return _mm_setr_epi32(__d, __c, __b, __a);
}
__HOTC_INTRINSIC __m128i _mm_setr_epi16(short __a, short __b, short __c, short __d, short __e,
    short __f, short __g, short __h) {
    return _mm_setr_epi32(__hotc_join16(__a, __b), __hotc_join16(__c, __d), __hotc_join16(__e, __f),
        __hotc_join16(__g, __h));
}
__HOTC_INTRINSIC __m128i _mm_set_epi16(short __a, short __b, short __c, short __d, short __e,
    short __f, short __g, short __h) {
    return _mm_setr_epi16(__h, __g, __f, __e, __d, __c, __b, __a);
}
__HOTC_INTRINSIC __m128i _mm_setr_epi8(char __a, char __b, char __c, char __d, char __e, char __f,
    char __g, char __h, char __i, char __j, char __k, char __l, char __m, char __n, char __o,
    char __p) {
    return _mm_setr_epi16(__hotc_join8(__a, __b), __hotc_join8(__c, __d), __hotc_join8(__e, __f),
        __hotc_join8(__g, __h), __hotc_join8(__i, __j), __hotc_join8(__k, __l),
        __hotc_join8(__m, __n), __hotc_join8(__o, __p));
}
__HOTC_INTRINSIC __m128i _mm_set_epi8(char __a, char __b, char __c, char __d, char __e, char __f,
    char __g, char __h, char __i, char __j, char __k, char __l, char __m, char __n, char __o,
    char __p) {
    return _mm_setr_epi8(__p, __o, __n, __m, __l, __k, __j, __i, __h, __g, __f, __e, __d, __c, __b,
        __a);
}

#include <mmintrin.h>

#endif
