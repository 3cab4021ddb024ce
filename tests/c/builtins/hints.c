#include "../check.h"
#include "../has_type.h"

static int positive(int n) { if (n > 0) return n; __builtin_unreachable(); }
__attribute__((noinline)) static void *caller(void) { return __builtin_return_address(0); }

int main(void) {
    _Alignas(16) int list[4] = {7};
    int n = 3, *p = list;
    CHECK(__builtin_expect(n++, 0) == 3 && n == 4 && HAS_TYPE(__builtin_expect(n, 0), long));
    CHECK(__builtin_expect(n > 0 && n < 9, 0) && __builtin_expect_with_probability(n, 1, 0.5) == 4);
    __builtin_prefetch(p++), __builtin_prefetch(0, 1, 3);
    CHECK(p == list + 1 && *(int *)__builtin_assume_aligned(list, 16) == 7 && positive(2) == 2);
    if (n < 0) __builtin_trap();
    CHECK(caller() != 0 && __builtin_frame_address(0) != 0);
    return 0;
}
