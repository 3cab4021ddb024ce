/* Signed overflow wraps, as under -fwrapv. */
#include <limits.h>
#include "../check.h"

static int grows(int n) { return n + 1 > n; }

int main(void) {
    int most = INT_MAX, least = INT_MIN, rounds = 0;
    long long wide = LLONG_MAX;
    CHECK(most + 1 == least);
    CHECK(least - 1 == most);
    CHECK(-least == least);
    CHECK(most * 2 == -2);
    CHECK(most * 2 / 2 == -1);
    CHECK((long long)(most + 1) == INT_MIN);
    CHECK(++wide == LLONG_MIN);
    CHECK(!grows(most));
    for (int i = most - 2; i > 0; i++) rounds++;
    CHECK(rounds == 3);
    return 0;
}
