/* `asm goto`, whose outputs are set on every way out. */
#include "../check.h"

static int sign(int x) {
    __asm__ goto("test %0, %0; js %l1; jz %l[zero]" : : "r"(x) : "cc" : negative, zero);
    return 1;
negative:
    return -1;
zero:
    return 0;
}

static long add_saturating(unsigned a, unsigned b) {
    __asm__ goto("add %1, %0; jc %l3" : "+r"(a) : "r"(b) : "cc" : carried);
    return a;
carried:
    return -(long)a;
}

static int triangle(int n) {
    int total = 0;
again:
    total += n;
    __asm__ goto("dec %0; mov $-1, %%rbx; mov $-1, %%r12; jnz %l[again]" : "+r"(n) : : "rbx", "r12" : again);
    return total;
}

int main(void) {
    CHECK(sign(-5) == -1 && sign(0) == 0 && sign(5) == 1);
    CHECK(add_saturating(1, 2) == 3 && add_saturating(-1, 6) == -5);
    CHECK(triangle(10) == 55);
    return 0;
}
