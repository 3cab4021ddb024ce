#include <setjmp.h>
#include "../check.h"

static jmp_buf outer, inner;

/* Fills the registers that a callee must preserve, and never returns to restore them. */
static long dive(long depth, jmp_buf to, int value) {
    long a = depth * 3, b = depth * 5, c = depth * 7, d = depth * 11, e = depth * 13;
    if (depth == 0) longjmp(to, value);
    for (int i = 0; i < 2; i++) a += dive(depth - 1, to, value) + b++ * c++ + d++ * e++;
    return a;
}

static int catches(int unchanged, double real) {
    volatile int rounds = 0;
    int computed = unchanged * 2;
    char variable[unchanged];
    variable[0] = 9;
    if (setjmp(inner) < 3) {
        /* Its values must not take the place of those that are needed after the jump. */
        int later = computed + 100 + rounds;
        dive(later % 7, inner, ++rounds);
    }
    return rounds + computed + unchanged + real + variable[0];
}

int main(void) {
    volatile int trail = 0;
    switch (setjmp(outer)) {
    case 0: trail = 1; dive(5, outer, 7); break;
    case 7: trail = trail * 10 + 2; dive(0, outer, 0); break;
    case 1: trail = trail * 10 + 3; break;
    }
    CHECK(trail == 123);
    for (int i = 1, sum = 0; i < 4; i++) CHECK((sum += catches(i, 10)) == 22 * i + 3 * i * (i + 1) / 2);
    return 0;
}
