// gcc: gcc 12 lacks this part of C23
#include <limits.h>
#include <stdckdint.h>
#include "../check.h"
#include "../has_type.h"

int main(void) {
    int n, most = INT_MAX;
    unsigned char byte;
    unsigned long long wide;
    CHECK(!ckd_add(&n, most, -1) && n == INT_MAX - 1 && ckd_add(&n, most, 1) && n == INT_MIN);
    CHECK(ckd_sub(&wide, 0, 1) && wide == ULLONG_MAX && !ckd_sub(&n, 1u, 2u) && n == -1);
    CHECK(!ckd_mul(&wide, most, most) && ckd_mul(&byte, 16, 17) && byte == 16);
    CHECK(HAS_TYPE(ckd_add(&n, 1, 1), bool));
    return 0;
}
