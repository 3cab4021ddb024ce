/* Dividing by a constant agrees with dividing by a variable that holds it. */
#include "../check.h"

static const unsigned long long edges[] = {
    0, 1, 2, 6, 7, 99, 100, 641, 0x7ffffffe, 0x7fffffff, 0x80000001, 0xfffffffe, 0xffffffff,
    0x100000001, 0x123456789abcdef, 0x7fffffffffffffff, 0x8000000000000001,
};

#define BY(T, constant)                                             \
    for (unsigned i = 0; i < 2 * sizeof edges / sizeof *edges; i++) { \
        T n = (T)(i % 2 ? edges[i / 2] : -edges[i / 2]);            \
        volatile T divisor = (T)(constant);                         \
        CHECK(n / (T)(constant) == n / divisor);                    \
        CHECK(n % (T)(constant) == n % divisor);                    \
        CHECK(n * (T)(constant) == n * divisor);                    \
    }
#define EACH(c) BY(int, c) BY(unsigned, c) BY(long long, c) BY(unsigned long long, c)

int main(void) {
    EACH(1) EACH(2) EACH(3) EACH(5) EACH(7) EACH(9) EACH(10) EACH(14) EACH(16) EACH(100) EACH(641)
    EACH(-1) EACH(-2) EACH(-7) EACH(-16) EACH(0x7fffffff) EACH(0x80000000) EACH(0x100000007)
    BY(long long, 1ull << 63) BY(unsigned long long, 1ull << 63) BY(long long, 1ll << 40)
    return 0;
}
