// Structs that point to one another are not nested, however many there are.
#include "../check.h"

#define LINK(next, previous) struct next { struct previous *link; };
#define FOUR(to, from) LINK(to##a, from) LINK(to##b, to##a) LINK(to##c, to##b) LINK(to, to##c)
#define SIXTEEN(to, from) FOUR(to##e, from) FOUR(to##f, to##e) FOUR(to##g, to##f) FOUR(to, to##g)
#define MANY(to, from) SIXTEEN(to##h, from) SIXTEEN(to##i, to##h) SIXTEEN(to##j, to##i) SIXTEEN(to, to##j)

struct start { int value; };
MANY(p, start) MANY(q, p) MANY(r, q) MANY(s, r) MANY(t, s)

struct t last;

int main(void) {
    CHECK(last.link == 0);
    return 0;
}
