#include "lanes.h"

#define TEST(name, T, size) \
    static void name(void) { \
        VECTOR(T, size); \
        V a, b; \
        for (int i = 0; i < N; i++) { \
            a[i] = next() % 1000 / 8.0; \
            b[i] = next() % 4 && a[i] ? a[i] : next() % 1000 + 0.5; \
        } \
        T scalar = b[0]; \
        BINARY(+); BINARY(-); BINARY(*); BINARY(/); \
        LANES(a * scalar, a[i] * scalar); \
        LANES(scalar - a, scalar - a[i]); \
        LANES(a / 2, a[i] / 2); \
        LANES(-a, -a[i]); \
        V zero = {0}; \
        LANES(1 / -zero, -__builtin_inf()); \
        COMPARISONS(); \
        a[next() & (N - 1)] = __builtin_nan(""); \
        COMPARISONS(); \
    }
EACH_FLOAT(TEST)

int main(void) {
    for (int round = 0; round < 20; round++) { EACH_FLOAT(CALL) }
    return 0;
}
