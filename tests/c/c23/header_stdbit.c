// gcc: glibc 2.36 lacks this header
#include <stdbit.h>
#include "../check.h"

/* The length of the run of `bit` that starts at `at` and goes in the direction `step`. */
static unsigned run(unsigned long long x, int width, int at, int step, unsigned bit) {
    unsigned length = 0;
    for (; at >= 0 && at < width && (x >> at & 1) == bit; at += step) length++;
    return length;
}

#define COMPARE(T, value) do { \
    T x = (value); \
    unsigned width = 8 * sizeof x, ones = 0; \
    for (unsigned at = 0; at < width; at++) ones += x >> at & 1; \
    unsigned high[] = {run(x, width, width - 1, -1, 0), run(x, width, width - 1, -1, 1)}; \
    unsigned low[] = {run(x, width, 0, 1, 0), run(x, width, 0, 1, 1)}; \
    CHECK(stdc_leading_zeros(x) == high[0] && stdc_leading_ones(x) == high[1]); \
    CHECK(stdc_trailing_zeros(x) == low[0] && stdc_trailing_ones(x) == low[1]); \
    CHECK(stdc_first_leading_one(x) == (high[0] + 1) % (width + 1)); \
    CHECK(stdc_first_leading_zero(x) == (high[1] + 1) % (width + 1)); \
    CHECK(stdc_first_trailing_one(x) == (low[0] + 1) % (width + 1)); \
    CHECK(stdc_first_trailing_zero(x) == (low[1] + 1) % (width + 1)); \
    CHECK(stdc_count_ones(x) == ones && stdc_count_zeros(x) == width - ones); \
    CHECK(stdc_has_single_bit(x) == (ones == 1) && stdc_bit_width(x) == width - high[0]); \
    T floor = x ? 1ull << (width - high[0] - 1) : 0; \
    CHECK(stdc_bit_floor(x) == floor); \
    CHECK(stdc_bit_ceil(x) == (T)(x == 0 ? 1 : ones == 1 ? x : 2 * floor)); \
} while (0)

int main(void) {
    for (int n = 0; n < 256; n++) {
        COMPARE(unsigned char, n);
        COMPARE(unsigned short, n * 257);
        COMPARE(unsigned, n * 0x1010101u);
        COMPARE(unsigned long, (unsigned long)n << 29);
        COMPARE(unsigned long long, n * 0x101010101010101ull);
    }
    CHECK(sizeof stdc_bit_ceil((unsigned char)3) == 1);
    CHECK(__STDC_ENDIAN_NATIVE__ == __STDC_ENDIAN_LITTLE__);
}
