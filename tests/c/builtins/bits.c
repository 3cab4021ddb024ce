#include "../check.h"

/* Holds for a constant `x` in a constant expression, and for a variable. */
#define GIVES(builtin, T, x, result)                             \
    do {                                                         \
        _Static_assert(__builtin_##builtin(x) == (result), #builtin); \
        volatile T value = x;                                    \
        CHECK(__builtin_##builtin(value) == (result));           \
    } while (0)

int main(void) {
    GIVES(clz, unsigned, 1, 31);
    GIVES(clz, unsigned, 0x80000000, 0);
    GIVES(clz, unsigned char, 0x80, 24);
    GIVES(clzll, unsigned long long, 0x100000000, 31);
    GIVES(clzl, unsigned long, 1, 8 * sizeof(long) - 1);
    GIVES(ctz, unsigned, 0x80000000, 31);
    GIVES(ctzll, unsigned long long, 0x300000000, 32);
    GIVES(ffs, int, 0, 0);
    GIVES(ffs, int, 12, 3);
    GIVES(ffsll, long long, -0x7fffffffffffffff - 1, 64);
    GIVES(clrsb, int, 0, 31);
    GIVES(clrsb, int, -256, 23);
    GIVES(clrsbll, long long, 1, 62);
    GIVES(popcount, int, -1, 32);
    GIVES(popcountll, unsigned long long, 0xf0000000f, 8);
    GIVES(parity, unsigned, 0x10101, 1);
    GIVES(parityll, unsigned long long, 0x100000001, 0);
    GIVES(bswap16, unsigned short, 0x12f4, 0xf412);
    GIVES(bswap32, unsigned, 0x123456f8, 0xf8563412);
    GIVES(bswap64, unsigned long long, 0x0102030405060708, 0x0807060504030201);
    return 0;
}
