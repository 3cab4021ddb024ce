#include <pmmintrin.h>

#include "../check.h"

static void transposes(void) {
    __m128 a = _mm_setr_ps(0, 1, 2, 3), b = a + 4, c = a + 8, d = a + 12;
    _MM_TRANSPOSE4_PS(a, b, c, d);
    for (int i = 0; i < 4; i++) CHECK(a[i] == 4 * i && b[i] == 4 * i + 1);
    for (int i = 0; i < 4; i++) CHECK(c[i] == 4 * i + 2 && d[i] == 4 * i + 3);
    CHECK(_mm_cvtss_f32(_mm_shuffle_ps(a, a, _MM_SHUFFLE(0, 1, 2, 3))) == 12);
}

static void controls_rounding_and_denormals(void) {
    static volatile float half = 2.5f, tiny = 1e-30f;
    unsigned saved = _mm_getcsr();
    _MM_SET_ROUNDING_MODE(_MM_ROUND_UP);
    CHECK(_MM_GET_ROUNDING_MODE() == _MM_ROUND_UP);
    CHECK(_mm_cvtss_si32(_mm_set_ss(half)) == 3);
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
    CHECK(_mm_getcsr() >> 6 == (0x1f80 | 0x4000 | 0x8000 | 0x40) >> 6);
    CHECK(tiny * 1e-10f == 0);
    _mm_setcsr(saved);
    CHECK(_mm_cvtss_si32(_mm_set_ss(half)) == 2);
}

static void allocates_aligned(void) {
    for (size_t align = 1; align <= 4096; align *= 2) {
        char *block = _mm_malloc(100, align);
        CHECK(block && (size_t)block % align == 0);
        _mm_prefetch(block, _MM_HINT_T0);
        _mm_free(block);
    }
}

/* gcc 12 gives the opposite of each. */
static void compares_with_nan(void) {
#ifdef __HOTC__
    __m128 nan = _mm_set_ss(__builtin_nanf("")), one = _mm_set_ss(1);
    CHECK(!_mm_comieq_ss(nan, one) && !_mm_comilt_ss(nan, one) && !_mm_ucomile_ss(nan, one));
    CHECK(_mm_comineq_ss(nan, one));
#endif
}

int main(void) {
    compares_with_nan();
    transposes();
    controls_rounding_and_denormals();
    allocates_aligned();
    return 0;
}
