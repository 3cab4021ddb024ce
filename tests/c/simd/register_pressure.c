// flags: -march=native
/* Intrinsics with tied, implicit and destroyed registers, while every register holds something. */
#include <immintrin.h>

#include "../check.h"

#define EACH(step) \
    step(a, b, c) step(b, c, d) step(c, d, e) step(d, e, f) step(e, f, g) step(f, g, h) \
    step(g, h, i) step(h, i, j) step(i, j, k) step(j, k, l) step(k, l, m) step(l, m, n) \
    step(m, n, o) step(n, o, p) step(o, p, q) step(p, q, r) step(q, r, a) step(r, a, b)
#define DECLARE(x, y, z) __m128i x = _mm_set1_epi32(seed *= 69069) + _mm_set_epi32(1, 2, 3, 4);
#define SUM(x, y, z) +x

#define SSE2_STEP(x, y, z) \
    x = _mm_sub_epi32(y, x); \
    x = _mm_xor_si128(_mm_slli_epi32(x, round), _mm_cmplt_epi16(z, x)) + _mm_add_epi8(y, y); \
    x += (__m128i)((__v4su)x * (__v4su)z + _rotl(_mm_movemask_epi8(y), round)); \
    _mm_maskmoveu_si128(x, y, (char *)table); \
    x ^= _mm_loadu_si128((__m128i *)table);
#define SSE4_STEP(x, y, z) \
    x += _mm_blendv_epi8(y, x, z) + _mm_cmpistrm(z, x, 0x44) + _mm_cmpestri(x, round, y, 9, 4); \
    if (_mm_cmpestrc(y, 16, z, round, 0)) x += _mm_crc32_u8(round, _mm_extract_epi8(z, 3));
#define AVX2_STEP(x, y, z) \
    y = _mm_srli_epi32(y, 29); \
    y = _mm_mask_i32gather_epi32(y, table, y, z, 4) + x; \
    z += _mm_i32gather_epi32(table, _mm_srli_epi32(x, 29), 4); \
    x += _mm256_extracti128_si256(_mm256_add_epi8(_mm256_set_m128i(y, z), _mm256_set_m128i(z, x)), 1);

#define BODY(step) \
    { \
        int table[8] = {1, -2, 3, -4, 5, -6, 7, -8}; \
        unsigned seed = 1; \
        EACH(DECLARE) \
        for (int round = 0; round < 9; round++) { EACH(step) } \
        __m128i sum = EACH(SUM); \
        return sum[0] ^ sum[1] >> 7; \
    }

static long sse2(void) BODY(SSE2_STEP)
#ifdef __SSE4_2__
static long sse4(void) BODY(SSE4_STEP)
#endif
#ifdef __AVX2__
static long avx2(void) BODY(AVX2_STEP)
#endif

int main(void) {
    CHECK(sse2() == 1448370471091889813);
#ifdef __SSE4_2__
    CHECK(sse4() == 5768881544522978861);
#endif
#ifdef __AVX2__
    CHECK(avx2() == 7672632697062819206);
#endif
    return 0;
}
