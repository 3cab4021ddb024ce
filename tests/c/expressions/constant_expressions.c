#include <stddef.h>
#include "../check.h"

struct record { char tag; int list[4]; };
enum { A = 3 * 4 + 1, B = A > 10 ? A << 1 : 1 / 0, C = (int)2.9, D = sizeof(struct record), E = 0 && 1 / 0 };
static char sized[(unsigned char)260 + !0];
static const size_t offset = (size_t)&((struct record *)0)->list[1];
static const double real = 1 / 2 + 1 / 2.0 + (float)0.25;
static const int compared = (0.1 + 0.2 != 0.3) + (-1 < 0u) * 2 + !0.0 * 4;
static const _Bool has_address = &real;

_Static_assert(-7 / 2 == -3 && -7 % 2 == -1 && -1 >> 1 == -1 && ~0u >> 31 == 1, "arithmetic");
_Static_assert((_Bool)256 == 1 && (signed char)255 == -1 && 0xffffffff + 1 == 0, "conversions");
_Static_assert(offsetof(struct record, list[2]) == 12, "offsetof");

int main(void) {
    CHECK(A == 13 && B == 26 && C == 2 && D == 20 && E == 0);
    CHECK(sizeof sized == 5 && offset == 8);
    CHECK(real == 0.75 && compared == 5 && has_address == 1);
    return 0;
}
