// gcc: gcc 12 lacks these parts of C23
#include "../check.h"
#include <limits.h>
#include <stdarg.h>
#include <stdckdint.h>
#include <stddef.h>
#include <stdint.h>

static int first(...) {
    va_list list;
    va_start(list);
    int value = va_arg(list, int);
    va_end(list);
    return value;
}

int main(void) {
    int result;
    nullptr_t nothing = nullptr;
    if (nothing) unreachable();
    CHECK(ckd_add(&result, INT_MAX, 1) && !ckd_mul(&result, 6, 7L) && result == 42);
    CHECK(!ckd_sub(&result, 0u, 1u) && result == -1);
    CHECK(ULONG_WIDTH == 64 && INT_LEAST16_WIDTH == 16 && BOOL_WIDTH == 1);
    CHECK(first(9) == 9);
    return 0;
}
