// flags: -std=gnu89 -w
/* C89 has implicit int and implicit declarations, and leaves later keywords free. */
#include "../check.h"

static count = 2;
twice(n) { return 2 * n; }
extern __inline__ int abs(int n) { return n < 0 ? -n : n; }

main() {
    auto restrict = 1;
    register constexpr = 2, nullptr = 3, bool = 4;
    CHECK(twice(count) == 4 && defined_later(1) == 2 && abs(-count) == 2);
    CHECK(restrict + constexpr + nullptr + bool == 10);
    return 0;
}

defined_later(n) { return n + 1; }
