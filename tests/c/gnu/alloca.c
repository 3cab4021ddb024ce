#include <alloca.h>
#include <stdint.h>
#include <string.h>
#include "../check.h"

static int last(int a, int b, int c, int d, int e, int f, int g, char *bytes, int h) { memset(bytes, 0, 64); return g + h; }
static int returns_it(int size) { return *(char *)memset(alloca(size), 1, size); }

int main(void) {
    char *blocks[10];
    for (int i = 0; i < 10; i++) blocks[i] = memset(alloca(i + 1), i, i + 1);
    CHECK(last(1, 2, 3, 4, 5, 6, 7, __builtin_alloca(64), 8) == 15);
    for (int i = 0; i < 10; i++) CHECK(blocks[i][0] == i && blocks[i][i] == i && (uintptr_t)blocks[i] % 16 == 0);
    for (int i = 0; i < 200; i++) CHECK(returns_it(100000));
    return 0;
}
