#include "../check.h"

static int spread(int n) {
    volatile char big[1 << 20];
    int after = n;
    big[0] = 1, big[sizeof big - 1] = 2;
    return big[0] + big[sizeof big - 1] + after + (n ? spread(n - 1) : 0);
}

static char zeros[64 << 20];

int main(void) {
    CHECK(spread(2) == 12);
    CHECK(zeros[sizeof zeros - 1]++ == 0 && zeros[sizeof zeros - 1] == 1);
    return 0;
}
