// flags: -std=gnu89 -w
#include "../check.h"

int main(void) {
    long low = -3000000000;
    CHECK(low < 0 && 3000000000 > -1 && sizeof 2147483648 == 8);
    CHECK(sizeof 0x80000000 == 4 && -18000000000000000000 > 0);
    return 0;
}
