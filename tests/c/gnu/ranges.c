#include "../check.h"

static int classify(long long n) {
    switch (n) {
    case -0x7fffffffffffffff ... -2: return 1;
    case '0' ... '9': return 2;
    case 'a' ... 'f': case 'A' ... 'F': return 3;
    case 200 ... 200: return 4;
    case 1000 ... 0x100000000: return 5;
    }
    return 0;
}

static int across_the_sign(unsigned n) { switch (n) { case 0x7ffffff0 ... 0x8000000f: return 1; } return 0; }

static const char kinds[] = {[1 ... 5] = 1, [3] = 2, [7 ... 8] = 3, 4};
static struct { const char *name; int n; } entries[3] = {[0 ... 2].name = "x", [1].n = 5};

int main(void) {
    int calls = 0, once[4] = {[0 ... 3] = ++calls}, grid[3][3] = {[0 ... 1][1 ... 2] = 7};
    CHECK(classify(-2) == 1 && classify(-1) == 0 && classify('0') == 2 && classify('9') == 2 && classify(':') == 0);
    CHECK(classify('C') == 3 && classify(200) == 4 && classify(0x100000000) == 5 && classify(0x100000001) == 0);
    CHECK(across_the_sign(0x80000000) && !across_the_sign(0x80000010) && !across_the_sign(0));
    CHECK(sizeof kinds == 10 && !kinds[0] && kinds[3] == 2 && kinds[5] == 1 && !kinds[6] && kinds[9] == 4);
    CHECK(*entries[2].name == 'x' && *entries[1].name == 'x' && entries[1].n == 5 && !entries[2].n);
    CHECK(calls == 1 && once[0] == 1 && once[3] == 1 && grid[1][2] == 7 && grid[0][1] == 7 && !grid[1][0] && !grid[2][2]);
    return 0;
}
