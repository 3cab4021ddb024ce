/* Each type goes through `...` often enough to arrive first in registers and then on the stack. */
#include <stdarg.h>
#include "../check.h"

typedef struct {} Empty;
typedef struct { char c; } Byte;
typedef struct { long a, b; } Longs;
typedef struct { double a, b; } Doubles;
typedef struct { float x, y, z; } Floats;
typedef struct { double x; int n; } Mixed;
typedef struct { long double x; } Extended;
typedef struct { long list[5]; } Big;
typedef struct { _Alignas(32) int n; } Aligned;
typedef __int128 Wide;
typedef _Float128 Quad;
typedef _Complex double Complex;

#define RECEIVER(T, holds)                          \
    static int receive_##T(int count, ...) {        \
        va_list list;                               \
        va_start(list, count);                      \
        for (int i = 0; i < count; i++) {           \
            T v = va_arg(list, T);                  \
            CHECK(holds);                           \
            if (i % 3 == 2) CHECK(va_arg(list, int) == i && va_arg(list, double) == i); \
        }                                           \
        va_end(list);                               \
        return 1;                                   \
    }
#define SEND(T, ...) { T v = __VA_ARGS__; CHECK(receive_##T(9, v, v, v, 2, 2.0, v, v, v, 5, 5.0, v, v, v, 8, 8.0)); }

RECEIVER(Empty, sizeof v == 0)
RECEIVER(Byte, v.c == 1)
RECEIVER(Longs, v.a == 1 && v.b == 2)
RECEIVER(Doubles, v.a == 1 && v.b == 2)
RECEIVER(Floats, v.x == 1 && v.y == 2 && v.z == 3)
RECEIVER(Mixed, v.x == 1 && v.n == 2)
RECEIVER(Extended, v.x == 0.1L)
RECEIVER(Big, v.list[0] == 1 && v.list[4] == 5)
RECEIVER(Aligned, v.n == 1)
RECEIVER(Wide, v == (Wide)3 << 63)
RECEIVER(Quad, v == 0.1f128)
RECEIVER(Complex, v == 1 + 2.0i)

int main(void) {
    SEND(Empty, {})
    SEND(Byte, {1})
    SEND(Longs, {1, 2})
    SEND(Doubles, {1, 2})
    SEND(Floats, {1, 2, 3})
    SEND(Mixed, {1, 2})
    SEND(Extended, {0.1L})
    SEND(Big, {{1, 2, 3, 4, 5}})
    SEND(Aligned, {1})
    SEND(Wide, (Wide)3 << 63)
    SEND(Quad, 0.1f128)
    SEND(Complex, 1 + 2.0i)
    return 0;
}
