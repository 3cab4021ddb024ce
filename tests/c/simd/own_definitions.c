// flags: -march=native
/* Programs fill in the intrinsics that the gcc named by __GNUC__ lacks. */
#include <immintrin.h>

#include "../check.h"

#if defined __AVX2__ && __GNUC__ < 10
static inline __m256i _mm256_zextsi128_si256(__m128i a) {
    return _mm256_inserti128_si256(_mm256_setzero_si256(), a, 0);
}
#endif

int main(void) {
#ifdef __AVX2__
    __m256i wide = _mm256_zextsi128_si256(_mm_set1_epi64x(5));
    CHECK(wide[0] == 5 && wide[1] == 5 && wide[2] == 0 && wide[3] == 0);
#endif
    return 0;
}
