/* AVX2: 32 bytes of integers, shifts by lane, and gathers. */
#ifndef _AVX2INTRIN_H_INCLUDED
#define _AVX2INTRIN_H_INCLUDED

#include <avxintrin.h>

__typeof__(__m128i(__m128i, __m128i))
    _mm_sllv_epi32 __hotc_instruction("avx2 66 0F38 47 r=v,m"),
    _mm_sllv_epi64 __hotc_instruction("avx2 66 W 0F38 47 r=v,m"),
    _mm_srlv_epi32 __hotc_instruction("avx2 66 0F38 45 r=v,m"),
    _mm_srlv_epi64 __hotc_instruction("avx2 66 W 0F38 45 r=v,m"),
    _mm_srav_epi32 __hotc_instruction("avx2 66 0F38 46 r=v,m");
__typeof__(__m128i(__m128i))
    _mm_broadcastb_epi8 __hotc_instruction("avx2 66 0F38 78 r=m"),
    _mm_broadcastw_epi16 __hotc_instruction("avx2 66 0F38 79 r=m"),
    _mm_broadcastd_epi32 __hotc_instruction("avx2 66 0F38 58 r=m"),
    _mm_broadcastq_epi64 __hotc_instruction("avx2 66 0F38 59 r=m");
__typeof__(__m128i(const int *, __m128i, int))
    _mm_i32gather_epi32 __hotc_instruction("avx2 66 0F38 90 r=p,g,s"),
    _mm_i64gather_epi32 __hotc_instruction("avx2 66 0F38 91 r=p,g,s");
__typeof__(__m128i(__m128i, const int *, __m128i, __m128i, int))
    _mm_mask_i32gather_epi32 __hotc_instruction("avx2 66 0F38 90 r=t,p,g,k,s"),
    _mm_mask_i64gather_epi32 __hotc_instruction("avx2 66 0F38 91 r=t,p,g,k,s");
__typeof__(__m128i(const long long *, __m128i, int))
    _mm_i32gather_epi64 __hotc_instruction("avx2 66 W 0F38 90 r=p,g,s"),
    _mm_i64gather_epi64 __hotc_instruction("avx2 66 W 0F38 91 r=p,g,s");
__typeof__(__m128i(__m128i, const long long *, __m128i, __m128i, int))
    _mm_mask_i32gather_epi64 __hotc_instruction("avx2 66 W 0F38 90 r=t,p,g,k,s"),
    _mm_mask_i64gather_epi64 __hotc_instruction("avx2 66 W 0F38 91 r=t,p,g,k,s");
__typeof__(__m128(const float *, __m128i, int))
    _mm_i32gather_ps __hotc_instruction("avx2 66 0F38 92 r=p,g,s"),
    _mm_i64gather_ps __hotc_instruction("avx2 66 0F38 93 r=p,g,s");
__typeof__(__m128(__m128, const float *, __m128i, __m128, int))
    _mm_mask_i32gather_ps __hotc_instruction("avx2 66 0F38 92 r=t,p,g,k,s"),
    _mm_mask_i64gather_ps __hotc_instruction("avx2 66 0F38 93 r=t,p,g,k,s");
__typeof__(__m128d(const double *, __m128i, int))
    _mm_i32gather_pd __hotc_instruction("avx2 66 W 0F38 92 r=p,g,s"),
    _mm_i64gather_pd __hotc_instruction("avx2 66 W 0F38 93 r=p,g,s");
__typeof__(__m128d(__m128d, const double *, __m128i, __m128d, int))
    _mm_mask_i32gather_pd __hotc_instruction("avx2 66 W 0F38 92 r=t,p,g,k,s"),
    _mm_mask_i64gather_pd __hotc_instruction("avx2 66 W 0F38 93 r=t,p,g,k,s");
__m128 _mm_broadcastss_ps(__m128) __hotc_instruction("avx2 66 0F38 18 r=m");
__m128i _mm_blend_epi32(__m128i, __m128i, int) __hotc_instruction("avx2 66 0F3A 02 r=v,m,i");
__m128i _mm_maskload_epi32(const int *, __m128i) __hotc_instruction("avx2 66 0F38 8C r=p,v");
__m128i _mm_maskload_epi64(const long long *, __m128i)
    __hotc_instruction("avx2 66 W 0F38 8C r=p,v");
void _mm_maskstore_epi32(int *, __m128i, __m128i) __hotc_instruction("avx2 66 0F38 8E =p,v,r");
void _mm_maskstore_epi64(long long *, __m128i, __m128i)
    __hotc_instruction("avx2 66 W 0F38 8E =p,v,r");
#define _mm_broadcastsd_pd _mm_movedup_pd
#define _mm_broadcastsi128_si256 _mm256_broadcastsi128_si256

__typeof__(__m256i(__m256i, __m256i))
    _mm256_permutevar8x32_epi32 __hotc_instruction("66 0F38 36 r=m,v"),
    _mm256_add_epi8 __hotc_instruction("66 0F FC r=v,m"),
    _mm256_add_epi16 __hotc_instruction("66 0F FD r=v,m"),
    _mm256_add_epi32 __hotc_instruction("66 0F FE r=v,m"),
    _mm256_add_epi64 __hotc_instruction("66 0F D4 r=v,m"),
    _mm256_adds_epi8 __hotc_instruction("66 0F EC r=v,m"),
    _mm256_adds_epi16 __hotc_instruction("66 0F ED r=v,m"),
    _mm256_adds_epu8 __hotc_instruction("66 0F DC r=v,m"),
    _mm256_adds_epu16 __hotc_instruction("66 0F DD r=v,m"),
    _mm256_sub_epi8 __hotc_instruction("66 0F F8 r=v,m"),
    _mm256_sub_epi16 __hotc_instruction("66 0F F9 r=v,m"),
    _mm256_sub_epi32 __hotc_instruction("66 0F FA r=v,m"),
    _mm256_sub_epi64 __hotc_instruction("66 0F FB r=v,m"),
    _mm256_subs_epi8 __hotc_instruction("66 0F E8 r=v,m"),
    _mm256_subs_epi16 __hotc_instruction("66 0F E9 r=v,m"),
    _mm256_subs_epu8 __hotc_instruction("66 0F D8 r=v,m"),
    _mm256_subs_epu16 __hotc_instruction("66 0F D9 r=v,m"),
    _mm256_madd_epi16 __hotc_instruction("66 0F F5 r=v,m"),
    _mm256_mulhi_epi16 __hotc_instruction("66 0F E5 r=v,m"),
    _mm256_mulhi_epu16 __hotc_instruction("66 0F E4 r=v,m"),
    _mm256_mullo_epi16 __hotc_instruction("66 0F D5 r=v,m"),
    _mm256_mul_epu32 __hotc_instruction("66 0F F4 r=v,m"),
    _mm256_avg_epu8 __hotc_instruction("66 0F E0 r=v,m"),
    _mm256_avg_epu16 __hotc_instruction("66 0F E3 r=v,m"),
    _mm256_sad_epu8 __hotc_instruction("66 0F F6 r=v,m"),
    _mm256_min_epi16 __hotc_instruction("66 0F EA r=v,m"),
    _mm256_min_epu8 __hotc_instruction("66 0F DA r=v,m"),
    _mm256_max_epi16 __hotc_instruction("66 0F EE r=v,m"),
    _mm256_max_epu8 __hotc_instruction("66 0F DE r=v,m"),
    _mm256_and_si256 __hotc_instruction("66 0F DB r=v,m"),
    _mm256_andnot_si256 __hotc_instruction("66 0F DF r=v,m"),
    _mm256_or_si256 __hotc_instruction("66 0F EB r=v,m"),
    _mm256_xor_si256 __hotc_instruction("66 0F EF r=v,m"),
    _mm256_cmpeq_epi8 __hotc_instruction("66 0F 74 r=v,m"),
    _mm256_cmpeq_epi16 __hotc_instruction("66 0F 75 r=v,m"),
    _mm256_cmpeq_epi32 __hotc_instruction("66 0F 76 r=v,m"),
    _mm256_cmpgt_epi8 __hotc_instruction("66 0F 64 r=v,m"),
    _mm256_cmpgt_epi16 __hotc_instruction("66 0F 65 r=v,m"),
    _mm256_cmpgt_epi32 __hotc_instruction("66 0F 66 r=v,m"),
    _mm256_packs_epi16 __hotc_instruction("66 0F 63 r=v,m"),
    _mm256_packs_epi32 __hotc_instruction("66 0F 6B r=v,m"),
    _mm256_packus_epi16 __hotc_instruction("66 0F 67 r=v,m"),
    _mm256_unpacklo_epi8 __hotc_instruction("66 0F 60 r=v,m"),
    _mm256_unpacklo_epi16 __hotc_instruction("66 0F 61 r=v,m"),
    _mm256_unpacklo_epi32 __hotc_instruction("66 0F 62 r=v,m"),
    _mm256_unpacklo_epi64 __hotc_instruction("66 0F 6C r=v,m"),
    _mm256_unpackhi_epi8 __hotc_instruction("66 0F 68 r=v,m"),
    _mm256_unpackhi_epi16 __hotc_instruction("66 0F 69 r=v,m"),
    _mm256_unpackhi_epi32 __hotc_instruction("66 0F 6A r=v,m"),
    _mm256_unpackhi_epi64 __hotc_instruction("66 0F 6D r=v,m"),
    _mm256_shuffle_epi8 __hotc_instruction("66 0F38 00 r=v,m"),
    _mm256_hadd_epi16 __hotc_instruction("66 0F38 01 r=v,m"),
    _mm256_hadd_epi32 __hotc_instruction("66 0F38 02 r=v,m"),
    _mm256_hadds_epi16 __hotc_instruction("66 0F38 03 r=v,m"),
    _mm256_maddubs_epi16 __hotc_instruction("66 0F38 04 r=v,m"),
    _mm256_hsub_epi16 __hotc_instruction("66 0F38 05 r=v,m"),
    _mm256_hsub_epi32 __hotc_instruction("66 0F38 06 r=v,m"),
    _mm256_hsubs_epi16 __hotc_instruction("66 0F38 07 r=v,m"),
    _mm256_sign_epi8 __hotc_instruction("66 0F38 08 r=v,m"),
    _mm256_sign_epi16 __hotc_instruction("66 0F38 09 r=v,m"),
    _mm256_sign_epi32 __hotc_instruction("66 0F38 0A r=v,m"),
    _mm256_mulhrs_epi16 __hotc_instruction("66 0F38 0B r=v,m"),
    _mm256_min_epi8 __hotc_instruction("66 0F38 38 r=v,m"),
    _mm256_min_epi32 __hotc_instruction("66 0F38 39 r=v,m"),
    _mm256_min_epu16 __hotc_instruction("66 0F38 3A r=v,m"),
    _mm256_min_epu32 __hotc_instruction("66 0F38 3B r=v,m"),
    _mm256_max_epi8 __hotc_instruction("66 0F38 3C r=v,m"),
    _mm256_max_epi32 __hotc_instruction("66 0F38 3D r=v,m"),
    _mm256_max_epu16 __hotc_instruction("66 0F38 3E r=v,m"),
    _mm256_max_epu32 __hotc_instruction("66 0F38 3F r=v,m"),
    _mm256_mullo_epi32 __hotc_instruction("66 0F38 40 r=v,m"),
    _mm256_mul_epi32 __hotc_instruction("66 0F38 28 r=v,m"),
    _mm256_cmpeq_epi64 __hotc_instruction("66 0F38 29 r=v,m"),
    _mm256_packus_epi32 __hotc_instruction("66 0F38 2B r=v,m"),
    _mm256_cmpgt_epi64 __hotc_instruction("66 0F38 37 r=v,m"),
    _mm256_sllv_epi32 __hotc_instruction("66 0F38 47 r=v,m"),
    _mm256_sllv_epi64 __hotc_instruction("66 W 0F38 47 r=v,m"),
    _mm256_srlv_epi32 __hotc_instruction("66 0F38 45 r=v,m"),
    _mm256_srlv_epi64 __hotc_instruction("66 W 0F38 45 r=v,m"),
    _mm256_srav_epi32 __hotc_instruction("66 0F38 46 r=v,m");
__typeof__(__m256i(__m256i, int))
    _mm256_bslli_epi128 __hotc_instruction("66 0F 73 /7 v=m,i"),
    _mm256_bsrli_epi128 __hotc_instruction("66 0F 73 /3 v=m,i"),
    _mm256_permute4x64_epi64 __hotc_instruction("66 W 0F3A 00 r=m,i"),
    _mm256_slli_epi16 __hotc_instruction("66 0F 71 /6 v=m,i | 66 0F F1 r=v,n"),
    _mm256_slli_epi32 __hotc_instruction("66 0F 72 /6 v=m,i | 66 0F F2 r=v,n"),
    _mm256_slli_epi64 __hotc_instruction("66 0F 73 /6 v=m,i | 66 0F F3 r=v,n"),
    _mm256_srli_epi16 __hotc_instruction("66 0F 71 /2 v=m,i | 66 0F D1 r=v,n"),
    _mm256_srli_epi32 __hotc_instruction("66 0F 72 /2 v=m,i | 66 0F D2 r=v,n"),
    _mm256_srli_epi64 __hotc_instruction("66 0F 73 /2 v=m,i | 66 0F D3 r=v,n"),
    _mm256_srai_epi16 __hotc_instruction("66 0F 71 /4 v=m,i | 66 0F E1 r=v,n"),
    _mm256_srai_epi32 __hotc_instruction("66 0F 72 /4 v=m,i | 66 0F E2 r=v,n"),
    _mm256_slli_si256 __hotc_instruction("66 0F 73 /7 v=m,i"),
    _mm256_srli_si256 __hotc_instruction("66 0F 73 /3 v=m,i"),
    _mm256_shuffle_epi32 __hotc_instruction("66 0F 70 r=m,i"),
    _mm256_shufflelo_epi16 __hotc_instruction("F2 0F 70 r=m,i"),
    _mm256_shufflehi_epi16 __hotc_instruction("F3 0F 70 r=m,i");
__typeof__(__m256i(__m256i, __m256i, int))
    _mm256_permute2x128_si256 __hotc_instruction("66 0F3A 46 r=v,m,i"),
    _mm256_alignr_epi8 __hotc_instruction("66 0F3A 0F r=v,m,i"),
    _mm256_blend_epi16 __hotc_instruction("66 0F3A 0E r=v,m,i"),
    _mm256_mpsadbw_epu8 __hotc_instruction("66 0F3A 42 r=v,m,i"),
    _mm256_blend_epi32 __hotc_instruction("66 0F3A 02 r=v,m,i");
__typeof__(__m256i(__m128i))
    _mm256_broadcastsi128_si256 __hotc_instruction("66 0F3A 38 01 r=vm"),
    _mm256_cvtepi8_epi16 __hotc_instruction("66 0F38 20 r=m"),
    _mm256_cvtepi8_epi32 __hotc_instruction("66 0F38 21 r=m"),
    _mm256_cvtepi8_epi64 __hotc_instruction("66 0F38 22 r=m"),
    _mm256_cvtepi16_epi32 __hotc_instruction("66 0F38 23 r=m"),
    _mm256_cvtepi16_epi64 __hotc_instruction("66 0F38 24 r=m"),
    _mm256_cvtepi32_epi64 __hotc_instruction("66 0F38 25 r=m"),
    _mm256_cvtepu8_epi16 __hotc_instruction("66 0F38 30 r=m"),
    _mm256_cvtepu8_epi32 __hotc_instruction("66 0F38 31 r=m"),
    _mm256_cvtepu8_epi64 __hotc_instruction("66 0F38 32 r=m"),
    _mm256_cvtepu16_epi32 __hotc_instruction("66 0F38 33 r=m"),
    _mm256_cvtepu16_epi64 __hotc_instruction("66 0F38 34 r=m"),
    _mm256_cvtepu32_epi64 __hotc_instruction("66 0F38 35 r=m"),
    _mm256_broadcastb_epi8 __hotc_instruction("66 0F38 78 r=m"),
    _mm256_broadcastw_epi16 __hotc_instruction("66 0F38 79 r=m"),
    _mm256_broadcastd_epi32 __hotc_instruction("66 0F38 58 r=m"),
    _mm256_broadcastq_epi64 __hotc_instruction("66 0F38 59 r=m");
__typeof__(__m256i(__m256i, __m128i))
    _mm256_sll_epi16 __hotc_instruction("66 0F F1 r=v,m"),
    _mm256_sll_epi32 __hotc_instruction("66 0F F2 r=v,m"),
    _mm256_sll_epi64 __hotc_instruction("66 0F F3 r=v,m"),
    _mm256_srl_epi16 __hotc_instruction("66 0F D1 r=v,m"),
    _mm256_srl_epi32 __hotc_instruction("66 0F D2 r=v,m"),
    _mm256_srl_epi64 __hotc_instruction("66 0F D3 r=v,m"),
    _mm256_sra_epi16 __hotc_instruction("66 0F E1 r=v,m"),
    _mm256_sra_epi32 __hotc_instruction("66 0F E2 r=v,m");
__typeof__(__m256i(__m256i))
    _mm256_abs_epi8 __hotc_instruction("66 0F38 1C r=m"),
    _mm256_abs_epi16 __hotc_instruction("66 0F38 1D r=m"),
    _mm256_abs_epi32 __hotc_instruction("66 0F38 1E r=m");
__m256d _mm256_permute4x64_pd(__m256d, int) __hotc_instruction("66 W 0F3A 01 r=m,i");
__m256 _mm256_permutevar8x32_ps(__m256, __m256i) __hotc_instruction("66 0F38 16 r=m,v");
__m256i _mm256_inserti128_si256(__m256i, __m128i, int) __hotc_instruction("66 0F3A 38 r=v,m,i");
__m128i _mm256_extracti128_si256(__m256i, int) __hotc_instruction("66 0F3A 39 m=r,i");
__m256d _mm256_broadcastsd_pd(__m128d) __hotc_instruction("66 0F38 19 r=m");
int _mm256_movemask_epi8(__m256i) __hotc_instruction("66 0F D7 r=m");
__m256i _mm256_blendv_epi8(__m256i, __m256i, __m256i) __hotc_instruction("66 0F3A 4C r=v,m,x");
__m256i _mm256_stream_load_si256(const __m256i *) __hotc_instruction("66 0F38 2A r=p");
__m256 _mm256_broadcastss_ps(__m128) __hotc_instruction("66 0F38 18 r=m");
__m256i _mm256_maskload_epi32(const int *, __m256i) __hotc_instruction("66 0F38 8C r=p,v");
__m256i _mm256_maskload_epi64(const long long *, __m256i) __hotc_instruction("66 W 0F38 8C r=p,v");
void _mm256_maskstore_epi32(int *, __m256i, __m256i) __hotc_instruction("66 0F38 8E =p,v,r");
void _mm256_maskstore_epi64(long long *, __m256i, __m256i)
    __hotc_instruction("66 W 0F38 8E =p,v,r");
__m256i _mm256_i32gather_epi32(const int *, __m256i, int) __hotc_instruction("66 0F38 90 r=p,g,s");
__m256i _mm256_mask_i32gather_epi32(__m256i, const int *, __m256i, __m256i, int)
    __hotc_instruction("66 0F38 90 r=t,p,g,k,s");
__m128i _mm256_i64gather_epi32(const int *, __m256i, int) __hotc_instruction("66 0F38 91 r=p,g,s");
__m128i _mm256_mask_i64gather_epi32(__m128i, const int *, __m256i, __m128i, int)
    __hotc_instruction("66 0F38 91 r=t,p,g,k,s");
__m256i _mm256_i32gather_epi64(const long long *, __m128i, int)
    __hotc_instruction("66 W 0F38 90 r=p,g,s");
__m256i _mm256_mask_i32gather_epi64(__m256i, const long long *, __m128i, __m256i, int)
    __hotc_instruction("66 W 0F38 90 r=t,p,g,k,s");
__m256i _mm256_i64gather_epi64(const long long *, __m256i, int)
    __hotc_instruction("66 W 0F38 91 r=p,g,s");
__m256i _mm256_mask_i64gather_epi64(__m256i, const long long *, __m256i, __m256i, int)
    __hotc_instruction("66 W 0F38 91 r=t,p,g,k,s");
__m256 _mm256_i32gather_ps(const float *, __m256i, int) __hotc_instruction("66 0F38 92 r=p,g,s");
__m256 _mm256_mask_i32gather_ps(__m256, const float *, __m256i, __m256, int)
    __hotc_instruction("66 0F38 92 r=t,p,g,k,s");
__m128 _mm256_i64gather_ps(const float *, __m256i, int) __hotc_instruction("66 0F38 93 r=p,g,s");
__m128 _mm256_mask_i64gather_ps(__m128, const float *, __m256i, __m128, int)
    __hotc_instruction("66 0F38 93 r=t,p,g,k,s");
__m256d _mm256_i32gather_pd(const double *, __m128i, int)
    __hotc_instruction("66 W 0F38 92 r=p,g,s");
__m256d _mm256_mask_i32gather_pd(__m256d, const double *, __m128i, __m256d, int)
    __hotc_instruction("66 W 0F38 92 r=t,p,g,k,s");
__m256d _mm256_i64gather_pd(const double *, __m256i, int)
    __hotc_instruction("66 W 0F38 93 r=p,g,s");
__m256d _mm256_mask_i64gather_pd(__m256d, const double *, __m256i, __m256d, int)
    __hotc_instruction("66 W 0F38 93 r=t,p,g,k,s");

#endif
