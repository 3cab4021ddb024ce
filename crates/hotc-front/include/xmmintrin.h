/* SSE: four floats.
   
   In all of these headers an intrinsic that is one instruction is a declaration that carries its
   encoding, in the notation of docs/simd.md. Those of one type share a declaration, which is
   quicker to parse. The others are inline functions, or macros where an argument must stay a
   constant. */
#ifndef _XMMINTRIN_H_INCLUDED
#define _XMMINTRIN_H_INCLUDED

#include <mm_malloc.h>

#define __HOTC_INTRINSIC static __inline__ __attribute__((__always_inline__))

typedef int __m64 __attribute__((__vector_size__(8), __may_alias__));
typedef __m64 __m64_u __attribute__((__aligned__(1)));
typedef float __m128 __attribute__((__vector_size__(16), __may_alias__));
typedef __m128 __m128_u __attribute__((__aligned__(1)));
typedef float __v4sf __attribute__((__vector_size__(16)));

#define _MM_SHUFFLE(z, y, x, w) ((z) << 6 | (y) << 4 | (x) << 2 | (w))

enum _mm_hint {
    _MM_HINT_NTA, _MM_HINT_T2, _MM_HINT_T1, _MM_HINT_T0, _MM_HINT_ET1 = 6, _MM_HINT_ET0
};
#define _mm_prefetch(p, hint) __builtin_prefetch(p, (hint) >> 2 & 1, (hint) & 3)

__typeof__(__m128(__m128, __m128))
    _mm_add_ps __hotc_instruction("0F 58 r=v,m"),
    _mm_sub_ps __hotc_instruction("0F 5C r=v,m"),
    _mm_mul_ps __hotc_instruction("0F 59 r=v,m"),
    _mm_div_ps __hotc_instruction("0F 5E r=v,m"),
    _mm_min_ps __hotc_instruction("0F 5D r=v,m"),
    _mm_max_ps __hotc_instruction("0F 5F r=v,m"),
    _mm_and_ps __hotc_instruction("0F 54 r=v,m"),
    _mm_andnot_ps __hotc_instruction("0F 55 r=v,m"),
    _mm_or_ps __hotc_instruction("0F 56 r=v,m"),
    _mm_xor_ps __hotc_instruction("0F 57 r=v,m"),
    _mm_unpacklo_ps __hotc_instruction("0F 14 r=v,m"),
    _mm_unpackhi_ps __hotc_instruction("0F 15 r=v,m"),
    _mm_cmpeq_ps __hotc_instruction("0F C2 00 r=v,m"),
    _mm_cmplt_ps __hotc_instruction("0F C2 01 r=v,m"),
    _mm_cmple_ps __hotc_instruction("0F C2 02 r=v,m"),
    _mm_cmpunord_ps __hotc_instruction("0F C2 03 r=v,m"),
    _mm_cmpneq_ps __hotc_instruction("0F C2 04 r=v,m"),
    _mm_cmpnlt_ps __hotc_instruction("0F C2 05 r=v,m"),
    _mm_cmpnle_ps __hotc_instruction("0F C2 06 r=v,m"),
    _mm_cmpord_ps __hotc_instruction("0F C2 07 r=v,m"),
    _mm_cmpgt_ps __hotc_instruction("0F C2 01 r=m,v"),
    _mm_cmpge_ps __hotc_instruction("0F C2 02 r=m,v"),
    _mm_cmpngt_ps __hotc_instruction("0F C2 05 r=m,v"),
    _mm_cmpnge_ps __hotc_instruction("0F C2 06 r=m,v"),
    _mm_add_ss __hotc_instruction("F3 0F 58 r=v,m"),
    _mm_sub_ss __hotc_instruction("F3 0F 5C r=v,m"),
    _mm_mul_ss __hotc_instruction("F3 0F 59 r=v,m"),
    _mm_div_ss __hotc_instruction("F3 0F 5E r=v,m"),
    _mm_min_ss __hotc_instruction("F3 0F 5D r=v,m"),
    _mm_max_ss __hotc_instruction("F3 0F 5F r=v,m"),
    _mm_move_ss __hotc_instruction("F3 0F 10 r=v,m"),
    _mm_cmpeq_ss __hotc_instruction("F3 0F C2 00 r=v,m"),
    _mm_cmplt_ss __hotc_instruction("F3 0F C2 01 r=v,m"),
    _mm_cmple_ss __hotc_instruction("F3 0F C2 02 r=v,m"),
    _mm_cmpunord_ss __hotc_instruction("F3 0F C2 03 r=v,m"),
    _mm_cmpneq_ss __hotc_instruction("F3 0F C2 04 r=v,m"),
    _mm_cmpnlt_ss __hotc_instruction("F3 0F C2 05 r=v,m"),
    _mm_cmpnle_ss __hotc_instruction("F3 0F C2 06 r=v,m"),
    _mm_cmpord_ss __hotc_instruction("F3 0F C2 07 r=v,m"),
    _mm_movehl_ps __hotc_instruction("0F 12 r=v,m"),
    _mm_movelh_ps __hotc_instruction("0F 16 r=v,m");
__typeof__(int(__m128, __m128))
    _mm_comigt_ss __hotc_instruction("0F 2F ?a=r,m"),
    _mm_comige_ss __hotc_instruction("0F 2F ?ae=r,m"),
    _mm_comilt_ss __hotc_instruction("0F 2F ?a=m,r"),
    _mm_comile_ss __hotc_instruction("0F 2F ?ae=m,r"),
    _mm_ucomigt_ss __hotc_instruction("0F 2E ?a=r,m"),
    _mm_ucomige_ss __hotc_instruction("0F 2E ?ae=r,m"),
    _mm_ucomilt_ss __hotc_instruction("0F 2E ?a=m,r"),
    _mm_ucomile_ss __hotc_instruction("0F 2E ?ae=m,r");
__typeof__(__m128(__m128))
    _mm_sqrt_ps __hotc_instruction("0F 51 r=m"),
    _mm_rcp_ps __hotc_instruction("0F 53 r=m"),
    _mm_rsqrt_ps __hotc_instruction("0F 52 r=m"),
    _mm_sqrt_ss __hotc_instruction("F3 0F 51 r=vm"),
    _mm_rcp_ss __hotc_instruction("F3 0F 53 r=vm"),
    _mm_rsqrt_ss __hotc_instruction("F3 0F 52 r=vm");
__typeof__(int(__m128))
    _mm_movemask_ps __hotc_instruction("0F 50 r=m"),
    _mm_cvtss_si32 __hotc_instruction("F3 0F 2D r=m"),
    _mm_cvttss_si32 __hotc_instruction("F3 0F 2C r=m"),
    _mm_cvt_ss2si __hotc_instruction("F3 0F 2D r=m"),
    _mm_cvtt_ss2si __hotc_instruction("F3 0F 2C r=m");
__typeof__(void(float *, __m128))
    _mm_stream_ps __hotc_instruction("0F 2B =p,r"),
    _mm_store_ss __hotc_instruction("F3 0F 11 =p,r");
__typeof__(__m128(__m128, int))
    _mm_cvtsi32_ss __hotc_instruction("F3 0F 2A r=v,m"),
    _mm_cvt_si2ss __hotc_instruction("F3 0F 2A r=v,m");
__typeof__(__m128(__m128, long long))
    _mm_cvtsi64_ss __hotc_instruction("F3 W 0F 2A r=v,m"),
    _mm_cvtsi64x_ss __hotc_instruction("F3 W 0F 2A r=v,m");
__typeof__(long long(__m128))
    _mm_cvtss_si64 __hotc_instruction("F3 W 0F 2D r=m"),
    _mm_cvtss_si64x __hotc_instruction("F3 W 0F 2D r=m"),
    _mm_cvttss_si64 __hotc_instruction("F3 W 0F 2C r=m"),
    _mm_cvttss_si64x __hotc_instruction("F3 W 0F 2C r=m");
__typeof__(__m128(void))
    _mm_setzero_ps __hotc_instruction("zero"),
    _mm_undefined_ps __hotc_instruction("zero");
__typeof__(__m128(float))
    _mm_set1_ps __hotc_instruction("splat"),
    _mm_set_ps1 __hotc_instruction("splat");
__typeof__(__m128(__m128, const __m64 *))
    _mm_loadl_pi __hotc_instruction("0F 12 r=v,p"),
    _mm_loadh_pi __hotc_instruction("0F 16 r=v,p");
__typeof__(void(__m64 *, __m128))
    _mm_storel_pi __hotc_instruction("0F 13 =p,r"),
    _mm_storeh_pi __hotc_instruction("0F 17 =p,r");
__typeof__(void(void))
    _mm_sfence __hotc_instruction("0F AE F8 ="),
    _mm_pause __hotc_instruction("F3 90 =");
__m128 _mm_shuffle_ps(__m128, __m128, int) __hotc_instruction("0F C6 r=v,m,i");
__m128 _mm_load_ss(const float *) __hotc_instruction("F3 0F 10 r=p");
float _mm_cvtss_f32(__m128) __hotc_instruction("cast");
/* The float in the first lane, and anything in the others. */
__m128 __hotc_lane_ps(float) __hotc_instruction("cast");

__HOTC_INTRINSIC __m128 _mm_cmpgt_ss(__m128 __a, __m128 __b) {
    return _mm_move_ss(__a, _mm_cmplt_ss(__b, __a));
}
__HOTC_INTRINSIC __m128 _mm_cmpge_ss(__m128 __a, __m128 __b) {
    return _mm_move_ss(__a, _mm_cmple_ss(__b, __a));
}
__HOTC_INTRINSIC __m128 _mm_cmpngt_ss(__m128 __a, __m128 __b) {
    return _mm_move_ss(__a, _mm_cmpnlt_ss(__b, __a));
}
__HOTC_INTRINSIC __m128 _mm_cmpnge_ss(__m128 __a, __m128 __b) {
    return _mm_move_ss(__a, _mm_cmpnle_ss(__b, __a));
}
__HOTC_INTRINSIC int _mm_ucomieq_ss(__m128 __a, __m128 __b) {
    return _mm_cvtss_f32(__a) == _mm_cvtss_f32(__b);
}
__HOTC_INTRINSIC int _mm_ucomineq_ss(__m128 __a, __m128 __b) {
    return _mm_cvtss_f32(__a) != _mm_cvtss_f32(__b);
}
#define _mm_comieq_ss _mm_ucomieq_ss
#define _mm_comineq_ss _mm_ucomineq_ss
__HOTC_INTRINSIC __m128 _mm_load_ps(const float *__p) { return *(__m128 *)__p; }
__HOTC_INTRINSIC __m128 _mm_loadu_ps(const float *__p) { return *(__m128_u *)__p; }
__HOTC_INTRINSIC void _mm_store_ps(float *__p, __m128 __a) { *(__m128 *)__p = __a; }
__HOTC_INTRINSIC void _mm_storeu_ps(float *__p, __m128 __a) { *(__m128_u *)__p = __a; }
__HOTC_INTRINSIC __m128 _mm_load1_ps(const float *__p) { return _mm_set1_ps(*__p); }
__HOTC_INTRINSIC __m128 _mm_loadr_ps(const float *__p) {
    return _mm_shuffle_ps(*(__m128 *)__p, *(__m128 *)__p, 0x1B);
}
__HOTC_INTRINSIC void _mm_store1_ps(float *__p, __m128 __a) {
    *(__m128 *)__p = _mm_shuffle_ps(__a, __a, 0);
}
__HOTC_INTRINSIC void _mm_storer_ps(float *__p, __m128 __a) {
    *(__m128 *)__p = _mm_shuffle_ps(__a, __a, 0x1B);
}
#define _mm_load_ps1 _mm_load1_ps
#define _mm_store_ps1 _mm_store1_ps
__HOTC_INTRINSIC __m128 _mm_set_ss(float __a) {
    return _mm_move_ss(_mm_setzero_ps(), __hotc_lane_ps(__a));
}
__HOTC_INTRINSIC __m128 _mm_setr_ps(float __a, float __b, float __c, float __d) {
    return _mm_movelh_ps(_mm_unpacklo_ps(__hotc_lane_ps(__a), __hotc_lane_ps(__b)),
        _mm_unpacklo_ps(__hotc_lane_ps(__c), __hotc_lane_ps(__d)));
}
__HOTC_INTRINSIC __m128 _mm_set_ps(float __a, float __b, float __c, float __d) {
    return _mm_setr_ps(__d, __c, __b, __a);
}

#define _MM_TRANSPOSE4_PS(a, b, c, d) \
    do { \
        __m128 __ab_low = _mm_unpacklo_ps(a, b), __ab_high = _mm_unpackhi_ps(a, b); \
        __m128 __cd_low = _mm_unpacklo_ps(c, d), __cd_high = _mm_unpackhi_ps(c, d); \
        (a) = _mm_movelh_ps(__ab_low, __cd_low); \
        (b) = _mm_movehl_ps(__cd_low, __ab_low); \
        (c) = _mm_movelh_ps(__ab_high, __cd_high); \
        (d) = _mm_movehl_ps(__cd_high, __ab_high); \
    } while (0)

/* The control and status register. */
#define _MM_EXCEPT_INVALID 0x0001
#define _MM_EXCEPT_DENORM 0x0002
#define _MM_EXCEPT_DIV_ZERO 0x0004
#define _MM_EXCEPT_OVERFLOW 0x0008
#define _MM_EXCEPT_UNDERFLOW 0x0010
#define _MM_EXCEPT_INEXACT 0x0020
#define _MM_EXCEPT_MASK 0x003f
#define _MM_MASK_INVALID 0x0080
#define _MM_MASK_DENORM 0x0100
#define _MM_MASK_DIV_ZERO 0x0200
#define _MM_MASK_OVERFLOW 0x0400
#define _MM_MASK_UNDERFLOW 0x0800
#define _MM_MASK_INEXACT 0x1000
#define _MM_MASK_MASK 0x1f80
#define _MM_ROUND_NEAREST 0x0000
#define _MM_ROUND_DOWN 0x2000
#define _MM_ROUND_UP 0x4000
#define _MM_ROUND_TOWARD_ZERO 0x6000
#define _MM_ROUND_MASK 0x6000
#define _MM_FLUSH_ZERO_OFF 0x0000
#define _MM_FLUSH_ZERO_ON 0x8000
#define _MM_FLUSH_ZERO_MASK 0x8000

void __hotc_ldmxcsr(const unsigned *) __hotc_instruction("0F AE /2 =p");
void __hotc_stmxcsr(unsigned *) __hotc_instruction("0F AE /3 =p");
__HOTC_INTRINSIC void _mm_setcsr(unsigned __a) { __hotc_ldmxcsr(&__a); }
__HOTC_INTRINSIC unsigned _mm_getcsr(void) { unsigned __a; __hotc_stmxcsr(&__a); return __a; }
#define __hotc_set_csr_field(mask, value) _mm_setcsr((_mm_getcsr() & ~(mask)) | (value))
#define _MM_GET_EXCEPTION_STATE() (_mm_getcsr() & _MM_EXCEPT_MASK)
#define _MM_SET_EXCEPTION_STATE(a) __hotc_set_csr_field(_MM_EXCEPT_MASK, a)
#define _MM_GET_EXCEPTION_MASK() (_mm_getcsr() & _MM_MASK_MASK)
#define _MM_SET_EXCEPTION_MASK(a) __hotc_set_csr_field(_MM_MASK_MASK, a)
#define _MM_GET_ROUNDING_MODE() (_mm_getcsr() & _MM_ROUND_MASK)
#define _MM_SET_ROUNDING_MODE(a) __hotc_set_csr_field(_MM_ROUND_MASK, a)
#define _MM_GET_FLUSH_ZERO_MODE() (_mm_getcsr() & _MM_FLUSH_ZERO_MASK)
#define _MM_SET_FLUSH_ZERO_MODE(a) __hotc_set_csr_field(_MM_FLUSH_ZERO_MASK, a)

/* Programs written for gcc count on getting SSE2 as well. */
#include <emmintrin.h>

#endif
