#include "../check.h"
#include "../has_type.h"

enum level { LOW, HIGH = 3 };
struct fields { int s : 3; unsigned u : 3; _Bool b : 1; int one : 1; enum level level : 2; unsigned full : 32; };
struct wide { unsigned long long a : 33; long long b : 31; unsigned long long all : 64; unsigned long long small : 5; };

int main(void) {
    struct fields f = {0};
    struct wide w = {0};
    int seven = 7, nine = 9;
    CHECK((f.s = seven) == -1 && (f.u = nine) == 1 && (f.b = nine - 1) == 1 && (f.one = seven) == -1);
    CHECK(f.s == -1 && f.u == 1 && f.b == 1 && f.one == -1 && f.level == LOW && f.full == 0);
    CHECK((f.level = HIGH) == HIGH && f.level == HIGH);
    CHECK((f.u = 7, f.u++) == 7 && f.u == 0 && --f.u == 7 && (f.u += 3) == 2);
    CHECK((f.s = 3, ++f.s) == -4 && f.s-- == -4 && f.s == 3 && (f.s <<= 1) == -2 && (f.s *= 1.5) == -3);
    CHECK(f.b++ == 1 && f.b == 1 && f.one == -1);
    CHECK(f.u - 3 < 0 && ~f.u == -3 && HAS_TYPE(+f.u, int) && HAS_TYPE(+f.full, unsigned) && f.full - 1 > 0);
    CHECK((f.u = 2) - 3 < 0 && (0, f.u) - 3 < 0 && (f.u /= -1) == 6);
    w.a = -seven, w.b = -seven, w.all = -1, w.small = 1;
    CHECK(w.a == 0x1fffffff9 && w.b == -7 && w.all == ~0ull && w.small - 2 < 0);
    CHECK((w.a += 8) == 1 && w.b == -7 && (double)w.b == -7);
    switch (f.s) { case -3: break; default: CHECK(!"a field is extended before a switch"); }
    return 0;
}
