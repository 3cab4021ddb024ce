#include "../check.h"

int main(void) {
    int a = 2, b = 3, c = 4, list[] = {1, 2, 3}, *p = list;
    CHECK(a + b * c == 14 && c - b - a == -1 && 24 / c / a == 3);
    CHECK((a << (b - 2) << 1) == 8 && (a | (b & c) ^ 1) == 3);
    CHECK((1 + 1 << 2) == 8 && (6 & 3 == 3) == 0 && (1 | 2 ^ 3 & 4) == 3);
    CHECK((c > b > a) == 0 && (a < b == b < c) == 1 && (1 || 0 && 0));
    CHECK((a ? b : c ? 5 : 6) == 3 && (0 ? 1 : 0 ? 2 : 3) == 3 && (a ? 1, 7 : 0) == 7);
    CHECK(- -a == 2 && -~a == 3 && !!b == 1 && +-+a == -2);
    CHECK(a+++b == 5 && a == 3);
    CHECK(*p++ == 1 && ++*p == 3 && (*p)++ == 3 && *++p == 3 && -p[-1] == -4);
    CHECK(sizeof a + 1 == 5 && sizeof(char) * 2 == 2 && sizeof -a == 4 && sizeof(list)[0] == 4);
    CHECK((char)a + 256 == 259 && (int)-1.5 * 2 == -2);
    return 0;
}
