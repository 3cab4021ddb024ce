/* A variable length is evaluated once, where its declarator is reached. */
#include "../check.h"

static int corner(int rows, int columns, int grid[rows][columns]) { return grid[rows - 1][columns - 1] + sizeof *grid; }
static int side_effect(int n, char (*row)[n++]) { return 10 * n + sizeof *row; }

int main(void) {
    int n = 3, calls = 0;
    int list[n], grid[n][n + 1], mixed[2][n][5];
    typedef char Row[n++];
    n = 100;
    Row row, rows[2];
    CHECK(sizeof list == 12 && sizeof grid == 48 && sizeof grid[0] == 16 && sizeof mixed == 120 && sizeof mixed[0][0] == 20);
    CHECK(sizeof row == 3 && sizeof rows == 6 && sizeof(Row) == 3 && n == 100);
    CHECK(sizeof(short[n]) == 200 && sizeof(char[++calls]) == 1 && calls == 1 && _Alignof(int[n]) == 4);
    CHECK(sizeof grid[calls++] == 16 && calls == 2 && sizeof list[calls++] == 4 && calls == 2);

    for (int i = 0; i < 12; i++) grid[i / 4][i % 4] = i;
    int width = 4, (*p)[width] = grid;
    CHECK(p[1][2] == 6 && (*++p)[0] == 4 && (p += 1)[0][1] == 9 && p - grid == 2 && p-- == grid + 2);
    CHECK(((int (*)[width / 2])grid)[3][1] == 7);
    CHECK(corner(3, 4, grid) == 27 && side_effect(3, &row) == 43);

    __typeof__(grid) same;
    CHECK(sizeof same == 48 && (char *)(&same + 1) - (char *)same == 48);
    for (int i = 1; i < 4; i++) { char growing[i]; CHECK(sizeof growing == i); }
    return 0;
}
