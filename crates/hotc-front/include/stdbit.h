/* Bit utilities. glibc has them from version 2.39 on. */
#ifndef __HOTC_STDBIT_H
#define __HOTC_STDBIT_H

#if __has_include_next(<stdbit.h>)
#include_next <stdbit.h>
#else
#include <stddef.h>
#include <stdint.h>

#define __STDC_VERSION_STDBIT_H__ 202311L
#define __STDC_ENDIAN_LITTLE__ __ORDER_LITTLE_ENDIAN__
#define __STDC_ENDIAN_BIG__ __ORDER_BIG_ENDIAN__
#define __STDC_ENDIAN_NATIVE__ __BYTE_ORDER__

#define __HOTC_BIT(R, name, T, S, value) \
    static __inline__ R stdc_##name##_##S(T __x) { return (R)(value); }
#define __HOTC_BITS(T, S, W) \
    __HOTC_BIT(unsigned, bit_width, T, S, __x ? 64 - __builtin_clzll(__x) : 0) \
    __HOTC_BIT(unsigned, leading_zeros, T, S, W - stdc_bit_width_##S(__x)) \
    __HOTC_BIT(unsigned, leading_ones, T, S, stdc_leading_zeros_##S(~__x)) \
    __HOTC_BIT(unsigned, trailing_zeros, T, S, __x ? __builtin_ctzll(__x) : W) \
    __HOTC_BIT(unsigned, trailing_ones, T, S, stdc_trailing_zeros_##S(~__x)) \
    __HOTC_BIT(unsigned, first_leading_one, T, S, __x ? stdc_leading_zeros_##S(__x) + 1 : 0) \
    __HOTC_BIT(unsigned, first_leading_zero, T, S, stdc_first_leading_one_##S(~__x)) \
    __HOTC_BIT(unsigned, first_trailing_one, T, S, __builtin_ffsll(__x)) \
    __HOTC_BIT(unsigned, first_trailing_zero, T, S, stdc_first_trailing_one_##S(~__x)) \
    __HOTC_BIT(unsigned, count_ones, T, S, __builtin_popcountll(__x)) \
    __HOTC_BIT(unsigned, count_zeros, T, S, W - __builtin_popcountll(__x)) \
    __HOTC_BIT(_Bool, has_single_bit, T, S, __x && !(__x & (__x - 1))) \
    __HOTC_BIT(T, bit_floor, T, S, __x ? 1ull << (stdc_bit_width_##S(__x) - 1) : 0) \
    __HOTC_BIT(T, bit_ceil, T, S, __x > 1 ? 2ull << (stdc_bit_width_##S(__x - 1) - 1) : 1)

__HOTC_BITS(unsigned char, uc, 8)
__HOTC_BITS(unsigned short, us, 16)
__HOTC_BITS(unsigned, ui, 32)
__HOTC_BITS(unsigned long, ul, 64)
__HOTC_BITS(unsigned long long, ull, 64)

#define __HOTC_BIT_FOR(x, name) _Generic((x), \
    unsigned char: name##_uc, unsigned short: name##_us, unsigned: name##_ui, \
    unsigned long: name##_ul, unsigned long long: name##_ull, \
    unsigned _BitInt(8): name##_uc, unsigned _BitInt(16): name##_us, \
    unsigned _BitInt(32): name##_ui, unsigned _BitInt(64): name##_ul)(x)

#define stdc_leading_zeros(x) __HOTC_BIT_FOR(x, stdc_leading_zeros)
#define stdc_leading_ones(x) __HOTC_BIT_FOR(x, stdc_leading_ones)
#define stdc_trailing_zeros(x) __HOTC_BIT_FOR(x, stdc_trailing_zeros)
#define stdc_trailing_ones(x) __HOTC_BIT_FOR(x, stdc_trailing_ones)
#define stdc_first_leading_zero(x) __HOTC_BIT_FOR(x, stdc_first_leading_zero)
#define stdc_first_leading_one(x) __HOTC_BIT_FOR(x, stdc_first_leading_one)
#define stdc_first_trailing_zero(x) __HOTC_BIT_FOR(x, stdc_first_trailing_zero)
#define stdc_first_trailing_one(x) __HOTC_BIT_FOR(x, stdc_first_trailing_one)
#define stdc_count_zeros(x) __HOTC_BIT_FOR(x, stdc_count_zeros)
#define stdc_count_ones(x) __HOTC_BIT_FOR(x, stdc_count_ones)
#define stdc_has_single_bit(x) __HOTC_BIT_FOR(x, stdc_has_single_bit)
#define stdc_bit_width(x) __HOTC_BIT_FOR(x, stdc_bit_width)
#define stdc_bit_floor(x) ((__typeof__(x))__HOTC_BIT_FOR(x, stdc_bit_floor))
#define stdc_bit_ceil(x) ((__typeof__(x))__HOTC_BIT_FOR(x, stdc_bit_ceil))
#endif

#endif
