/* An assignment's value is what was stored, and its target is evaluated once. */
#include "../check.h"

static int cells[4], calls;
static int *cell(void) { return &cells[calls++]; }

int main(void) {
    unsigned char byte = 250;
    signed char tiny = 127;
    _Bool flag = 0;
    int i = 10, j, k;
    unsigned u = 7;
    float f = 1;
    CHECK((byte += 10) == 4);
    CHECK((byte = i * 30) == 44);
    CHECK((byte -= 45) == 255 && byte++ == 255 && byte == 0 && --byte == 255);
    CHECK((byte /= -1) == 1);
    CHECK(++tiny == -128 && (tiny >>= 1) == -64 && (tiny <<= 2) == 0);
    CHECK((flag += 2) == 1 && flag++ == 1 && flag == 1);
    CHECK(--flag == 0 && flag-- == 0 && flag == 1);
    CHECK((i *= 0.25) == 2 && (i -= 0.5) == 1 && (i += 0x100000000) == 1);
    CHECK((i = -8, i /= 2u) == 2147483644);
    CHECK((i = -8, i /= 2ll) == -4 && (i >>= 1ull) == -2);
    CHECK((u %= -4ll) == 3 && (u |= 8) == 11 && (u &= 6) == 2 && (u ^= 7) == 5);
    CHECK((f += 1e-10) == 1 && f++ == 1 && --f == 1);
    CHECK((i = j = k = 3) == 3 && i + j + k == 9);
    *cell() += 5, (*cell())++, --*cell();
    CHECK(calls == 3 && cells[0] == 5 && cells[1] == 1 && cells[2] == -1);
    i = 0, cells[i++] *= 2;
    CHECK(i == 1 && cells[0] == 10);
    i = 5, i = 20 - i, j = 2, j = i << j, k = 4, k = i / k;
    CHECK(i == 15 && j == 60 && k == 3);
    i = 1, j = i++, k = j + i;
    CHECK(j == 1 && k == 3);
    return 0;
}
