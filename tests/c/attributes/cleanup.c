/* Cleanups run in reverse order, however their block is left. */
#include "../check.h"

static int trail;
static void note(int *digit) { trail = trail * 10 + *digit, *digit = 0; }
#define NOTED __attribute__((cleanup(note))) int
#define LEFT(digits) CHECK(trail == digits), trail = 0

struct big { long a, b, c; };
static void wipe(struct big *big) { big->a = 0; }
static int returns(int early) { NOTED a = 1; if (early) return a; NOTED b = 2; { NOTED c = 3; return a + b + c; } }
static struct big returns_struct(void) { struct big big __attribute__((cleanup(wipe))) = {7}; return big; }
static void falls_off(void) { NOTED a = 4; }

int main(void) {
    { NOTED a = 1, b = 2; { NOTED c = 3; } b = 4; }
    LEFT(341);
    CHECK(returns(1) == 1), LEFT(1);
    CHECK(returns(0) == 6), LEFT(321);
    CHECK(returns_struct().a == 7), falls_off(), LEFT(4);
    for (NOTED i = 1;; i++) { NOTED a = i + 4; if (i == 1) continue; if (i == 3) break; }
    LEFT(5673);
    { NOTED a = 1; { NOTED b = 2; goto out; } }
out:
    LEFT(21);
    { int n = 0; NOTED a = 9; again:; NOTED b = ++n; if (n < 3) goto again; }
    LEFT(1239);
    { NOTED a = 1; goto inside; inside: trail = 5; }
    LEFT(51);
    switch (trail) { case 0: { NOTED a = 8; break; } }
    CHECK(({ NOTED a = 2; a + 1; }) == 3), LEFT(82);
    return 0;
}
