// flags: -march=native
#include <immintrin.h>

#include "../check.h"

int main(void) {
#ifdef __SSE4_1__
    __m128 a = _mm_setr_ps(1.5f, -1.5f, 7, 9);
    __m128d d = _mm_setr_pd(1.5, -1.5);
    CHECK(_mm_floor_ps(a)[1] == -2 && _mm_ceil_ps(a)[1] == -1);
    CHECK(_mm_floor_pd(d)[0] == 1 && _mm_ceil_pd(d)[0] == 2);
    CHECK(_mm_floor_ss(a, a + 1)[0] == 2 && _mm_ceil_ss(a, a + 1)[1] == -1.5f);
    CHECK(_mm_floor_sd(d, d + 1)[1] == -1.5 && _mm_ceil_sd(d, d + 1)[0] == 3);

    float third;
    _MM_EXTRACT_FLOAT(third, a, 2);
    CHECK(third == 7 && _MM_PICK_OUT_PS(a, 3)[0] == 9 && _MM_PICK_OUT_PS(a, 3)[3] == 0);

    __m128i ones = _mm_set1_epi8(-1), some = _mm_set1_epi8(1);
    CHECK(_mm_test_all_ones(ones) && !_mm_test_all_ones(some));
    CHECK(_mm_test_all_zeros(some, ~some) && _mm_test_mix_ones_zeros(some, ones));
#endif
#ifdef __AVX__
    __m256 wide = _mm256_set1_ps(-1.5f);
    _mm256_zeroupper();
    CHECK(_mm256_floor_ps(wide)[7] == -2 && _mm256_ceil_pd(_mm256_set1_pd(1.5))[3] == 2);
#endif
    return 0;
}
