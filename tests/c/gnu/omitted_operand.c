#include "../check.h"
#include "../has_type.h"

static int folded = 0 ?: 4;

int main(void) {
    int n = 1, zero = 0;
    const char *none = 0;
    CHECK((n++ ?: 9) == 1 && n == 2 && (zero ?: n) == 2 && (zero ?: zero ?: 3) == 3 && folded == 4);
    CHECK(*(none ?: "x") == 'x' && (0.5 * n ?: 7) == 1 && (-n ?: 1ll) == -2 && HAS_TYPE(n ?: 1.0, double));
    return 0;
}
