// flags: -fwrapv
#include "lanes.h"

#define TEST(name, T, size) \
    static void name(void) { \
        VECTOR(T, size); \
        V a, b, counts; \
        for (int i = 0; i < N; i++) { \
            a[i] = next(); \
            b[i] = next() % 4 ? next() : a[i]; \
            if (b[i] == 0 || b[i] == (T)-1) b[i] = 3; \
            counts[i] = next() & (8 * sizeof(T) - 1); \
        } \
        T scalar = b[0]; \
        int count = counts[0]; \
        BINARY(+); BINARY(-); BINARY(*); BINARY(/); BINARY(%); BINARY(&); BINARY(|); BINARY(^); \
        COMPARISONS(); \
        LANES(-a, -a[i]); \
        LANES(~a, ~a[i]); \
        LANES(a << counts, a[i] << counts[i]); \
        LANES(a >> counts, a[i] >> counts[i]); \
        LANES(a << count, a[i] << count); \
        LANES(a >> count, a[i] >> count); \
        LANES(a << 3, a[i] << 3); \
        LANES(a >> 3, a[i] >> 3); \
        LANES(a * scalar, a[i] * scalar); \
        LANES(scalar - a, scalar - a[i]); \
        LANES(a + 100, a[i] + 100); \
        LANES(a > 0, -(a[i] > 0)); \
        V sum = a; \
        sum = b - sum; \
        sum += sum; \
        LANES(sum, 2 * (b[i] - a[i])); \
    }
EACH_INTEGER(TEST)

int main(void) {
    for (int round = 0; round < 20; round++) { EACH_INTEGER(CALL) }
    return 0;
}
