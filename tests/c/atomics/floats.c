#include "../check.h"

int main(void) {
    _Atomic float f = 1.5f;
    _Atomic double d = __builtin_nan("");
    CHECK((f += 1) == 2.5 && f++ == 2.5 && (f *= 2) == 7 && f == 7);
    d += 1;
    CHECK(d != d && (d = 3) == 3 && (d /= 2) == 1.5 && --d == 0.5);
    return 0;
}
