/* The builtins compute exactly, whatever the three types, and then see whether the result fits. */
#include <limits.h>
#include "../check.h"

static const long long edges[] = {0, 1, -1, 2, 127, -128, 255, 65536, INT_MAX, INT_MIN, UINT_MAX, LLONG_MAX, LLONG_MIN};
enum { EDGES = sizeof edges / sizeof *edges };

#define ONE(name, op, R)                                          \
    {                                                             \
        R result;                                                 \
        __int128 exact = (__int128)a op b;                        \
        CHECK(__builtin_##name##_overflow(a, b, &result) == (exact != (R)exact)); \
        CHECK(result == (R)exact);                                \
    }
#define ALL(A, B, R)                                              \
    for (int i = 0; i < EDGES * EDGES; i++) {                     \
        A a = (A)edges[i / EDGES];                                \
        B b = (B)edges[i % EDGES];                                \
        ONE(add, +, R) ONE(sub, -, R) ONE(mul, *, R)              \
    }

typedef long long S64;
typedef unsigned long long U64;

int main(void) {
    ALL(int, int, int) ALL(unsigned, unsigned, unsigned) ALL(S64, S64, S64) ALL(U64, U64, U64)
    ALL(signed char, signed char, signed char) ALL(unsigned short, unsigned short, unsigned short)
    ALL(int, unsigned, int) ALL(int, int, unsigned) ALL(S64, U64, S64) ALL(S64, S64, U64) ALL(U64, U64, S64)
    ALL(U64, int, unsigned char) ALL(int, int, S64)

    int n;
    unsigned long size;
    S64 wide;
    CHECK(__builtin_sadd_overflow(INT_MAX, 1, &n) && n == INT_MIN && !__builtin_ssub_overflow(1, 2, &n) && n == -1);
    CHECK(__builtin_umull_overflow(ULONG_MAX, 2, &size) && !__builtin_smulll_overflow(INT_MAX, 4, &wide));
    CHECK(__builtin_add_overflow_p(n, 0, 0u) && !__builtin_mul_overflow_p(n, 128, (signed char)0));
    return 0;
}
