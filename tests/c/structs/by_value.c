/* The shapes that the calling convention treats specially, also once registers have run out. */
#include "../check.h"

typedef struct {} Empty;
typedef struct { char c; } Byte;
typedef struct { long double x; } Extended;
typedef struct { int n; double x; } IntDouble;
typedef struct { double x; long n; } DoubleLong;
typedef struct { float x; int n; } Shared;
typedef struct { float v[3]; } Floats;
typedef struct { long a, b; } Longs;
typedef struct __attribute__((packed)) { char c; long n; } Packed;
typedef union { float x; int n; } Either;

#define PASSES(T, holds, ...)                                                                             \
    static T early_##T(T v, int tail) { CHECK(tail == 7); return v; }                                     \
    static T late_##T(long a, long b, long c, long d, long e, double f, double g, double h, double i,     \
                      double j, double k, double l, T first, T second, T v, long m, double n) {           \
        CHECK(a + b + c + d + e == 15 && f + g + h + i + j + k + l == 28 && m == 8 && n == 9);            \
        CHECK(holds);                                                                                     \
        v = first;                                                                                        \
        CHECK(holds);                                                                                     \
        return second;                                                                                    \
    }                                                                                                     \
    __attribute__((constructor)) static void check_##T(void) {                                            \
        T value = __VA_ARGS__, v = early_##T(value, 7);                                                   \
        CHECK(holds);                                                                                     \
        v = late_##T(1, 2, 3, 4, 5, 1, 2, 3, 4, 5, 6, 7, value, value, value, 8, 9);                      \
        CHECK(holds);                                                                                     \
        checked++;                                                                                        \
    }

static int checked;

PASSES(Empty, sizeof v == 0, {})
PASSES(Byte, v.c == 'x', {'x'})
PASSES(Extended, v.x == 0.1L, {0.1L})
PASSES(IntDouble, v.n == -1 && v.x == 2.5, {-1, 2.5})
PASSES(DoubleLong, v.x == 2.5 && v.n == -1, {2.5, -1})
PASSES(Shared, v.x == 2.5 && v.n == -1, {2.5, -1})
PASSES(Floats, v.v[0] == 1 && v.v[1] == 2 && v.v[2] == 3, {{1, 2, 3}})
PASSES(Longs, v.a == 1 && v.b == -2, {1, -2})
PASSES(Packed, v.c == 1 && v.n == -2, {1, -2})
PASSES(Either, v.x == 2.5, {2.5})

int main(void) {
    CHECK(checked == 10);
    return 0;
}
