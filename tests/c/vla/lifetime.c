/* However its block is left, an array's memory is given back. Otherwise the stack overflows here. */
#include <stdint.h>
#include <string.h>
#include "../check.h"

static int size = 100000;
static void touch(volatile char *bytes) { bytes[0] = bytes[size - 1] = 1; }
static int eight(int a, int b, int c, int d, int e, int f, int g, int h) { return a + b + c + d + e + f + g + h; }

static int nested(int depth) {
    char mine[depth + 1];
    memset(mine, depth, sizeof mine);
    int below = depth ? nested(depth - 1) : 0;
    return eight(below, 0, 0, 0, 0, 0, mine[0], mine[depth]);
}

int main(void) {
    int i;
    for (i = 0; i < 1000; i++) { char a[size]; touch(a); }
    for (i = 0; i < 1000; i++) { char a[size]; touch(a); if (i) continue; }
    for (i = 0; i < 1000; i++) for (;;) { char a[size]; touch(a); break; }
    for (i = 0; i < 1000; i++) for (char a[size];;) { touch(a); break; }
    for (i = 0; i < 1000; i++) switch (i) { default: { char a[size]; touch(a); break; } }
    for (i = 0; i < 1000; i++) { { char a[size]; { char b[size]; touch(a), touch(b); goto out; } } out:; }
    for (i = 0; i < 1000; i++) CHECK(({ char a[size]; touch(a); a[0]; }));
    {
        char kept[size];
        touch(kept);
    again:;
        char a[size];
        memset(a, 0, size);
        if (--i) goto again;
        CHECK(kept[0] == 1 && kept[size - 1] == 1);
    }
    char odd[i + 3];
    long double aligned[i + 1];
    CHECK(sizeof odd == 3 && (uintptr_t)aligned % _Alignof(long double) == 0);
    CHECK(nested(10) == 110);
    return 0;
}
