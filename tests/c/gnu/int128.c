#include "../check.h"
#include "../has_type.h"

typedef __int128 S;
typedef unsigned __int128 U;
#define WIDE(high, low) ((U)(high) << 64 | (low))

static U folded = WIDE(1, 2) * 3 - 7;
static S late(long a, long b, long c, long d, long e, S x, long f, S y) { return a + b + c + d + e + f + x - y; }
static int which(S n) { switch (n) { case 1: return 1; case (S)1 << 64: return 2; case -1: return 3; } return 0; }

int main(void) {
    U low = ~0ull, big = WIDE(0x0123456789abcdef, 0xfedcba9876543210), one = 1;
    S minus = -5;
    int by = 64, negative = -1;
    struct { S field : 100; unsigned tail : 4; } bits = {-2, 3};
    CHECK(sizeof low == 16 && _Alignof(S) == 16 && HAS_TYPE(minus + 1ull, __int128_t) && HAS_TYPE(minus + low, __uint128_t));
    CHECK(low + 1 == WIDE(1, 0) && WIDE(1, 0) - one == low && -one == ~(U)0 && folded == WIDE(2, ~0ull));
    CHECK(low * low == WIDE(0xfffffffffffffffe, 1) && minus * minus == 25 && big * 16 == big << 4);
    CHECK(big / low == 0x0123456789abcdf0 && big % low == 0 && big / big == 1 && minus / 2 == -2 && minus % 2 == -1);
    CHECK(big >> by == 0x0123456789abcdef && big >> (by + 56) == 1 && big >> (by - 64) == big && one << (by + 63) >> 127 == 1);
    CHECK(big << (by - 60) == WIDE(0x123456789abcdeff, 0xedcba98765432100) && minus >> (by + 6) == -1 && minus >> 1 == -3);
    CHECK((big & low) == 0xfedcba9876543210 && (big | low) > big && (big ^ big) == 0);
    CHECK(minus < 0 && (U)minus > big && low < low + 1 && (S)low > minus && big >= big && low + 1 != 0);
    CHECK((low + 1) && (_Bool)(low + 1) && !(long)(low + 1) && (U)negative == -one && (S)(unsigned)negative == 0xffffffff);
    CHECK((double)(low + 1) == 0x1p64 && (float)minus == -5 && (long double)-one == 0x1p128L);
    CHECK((U)(0x1p100 * by) == one << 106 && (S)(-1.5f * by) == -96 && (U)(0x1p121L * by) == one << 127);
    CHECK(low++ == ~0ull && low == WIDE(1, 0) && --low == ~0ull && (low <<= 64) == WIDE(~0ull, 0));
    CHECK(late(1, 1, 1, 1, 1, big, 1, big - 4) == 10 && which(one << 64) == 2 && which(-1) == 3 && which(WIDE(1, 1)) == 0);
    CHECK(bits.field == -2 && (bits.field = one << 99) < 0 && bits.tail == 3);
    return 0;
}
