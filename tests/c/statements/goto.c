#include "../check.h"

typedef int name;

static int into_dead_code(int n) {
    if (n) goto inside;
    if (0) { inside: return 1; }
    return 0;
}

static int two_entries(int n) {
    int steps = 0;
    if (n % 2) goto odd;
    while (n > 0) { steps += 10, n--; odd: steps++, n--; }
    return steps;
}

int main(void) {
    int n = 0, sum = 0;
again:
    sum += n;
    if (++n < 5) goto again;
    CHECK(sum == 10);
    for (;;) for (;;) goto out;
out:
    goto name;
    sum = 0;
name:
    goto sum;
    { static int skipped = 7; sum: CHECK(skipped == 7); }
    CHECK(sum == 10);
    CHECK(into_dead_code(1) == 1 && into_dead_code(0) == 0);
    CHECK(two_entries(4) == 22 && two_entries(3) == 12);
    return 0;
}
