// gcc: gcc 12 lacks this part of C23
#include <limits.h>
#include "../check.h"
#include "../has_type.h"

typedef _BitInt(7) S7;
typedef unsigned _BitInt(3) U3;
typedef unsigned _BitInt(40) U40;
typedef _BitInt(100) S100;

static U40 triple(U40 n) { return n * (U40)3; }
static S100 negate(S100 n) { return -n; }
static U3 folded = (U3)6 + (U3)5;

int main(void) {
    S7 s = 63;
    U3 u = 7;
    U40 wide = 0xffffffffff;
    S100 big = (S100)1 << 98;
    int n = 200;
    struct { U3 a : 2; S7 b : 5; } fields = {3, -4};
    CHECK(sizeof s == 1 && sizeof(_BitInt(17)) == 4 && sizeof wide == 8 && sizeof big == 16 && BITINT_MAXWIDTH >= 64);
    CHECK(HAS_TYPE(s + s, S7) && HAS_TYPE(-u, U3) && HAS_TYPE(s + 1, int) && HAS_TYPE(wide + 1, U40) && HAS_TYPE(s + u, S7));
    CHECK(HAS_TYPE(3wb, _BitInt(3)) && HAS_TYPE(7uwb, U3) && HAS_TYPE(wide + 1ll, long long));
    CHECK(u + u == 6 && u + 1 == 8 && ~u == 0 && -u == 1 && (u << 1) == 6 && ++u == 0 && folded == 3);
    CHECK(s + (S7)1 == -64 && (S7)n == -56 && (S7)n >> 1 == -28 && (U3)n == 0 && (s += 2) == -63);
    CHECK(wide + 1 == 0 && triple(wide) == 0xfffffffffd && (double)wide == 0xffffffffff);
    CHECK(big + big < 0 && negate(big) >> 97 == -2 && big / ((S100)1 << 90) == 256);
    CHECK(fields.a == 3 && fields.b == -4);
    return 0;
}
