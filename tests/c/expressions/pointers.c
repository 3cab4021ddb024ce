#include <stddef.h>
#include "../check.h"
#include "../has_type.h"

typedef struct { char bytes[12]; } Twelve;
static int grid[3][4] = {{0, 1, 2, 3}, {4, 5, 6, 7}, {8, 9, 10, 11}};

int main(void) {
    Twelve dozens[5], *last = dozens + 4;
    int *p = grid[1], (*row)[4] = grid, back = -1, **handle = &p;
    unsigned char far = 200;
    signed char near = -2;
    unsigned one = 1;
    char text[256] = {[200] = 'x'};
    CHECK(last - dozens == 4 && dozens - last == -4 && HAS_TYPE(last - dozens, ptrdiff_t));
    CHECK((char *)last - (char *)dozens == 48 && last + back == &dozens[3] && last - one == last + back);
    CHECK(p[2] == 6 && 2[p] == 6 && *(1 + p) == 5 && (p + 2)[near] == 4 && text[far] == 'x');
    CHECK(row[2][1] == 9 && (*++row)[3] == 7 && **(row + back) == 0);
    CHECK(sizeof grid == 48 && sizeof *row == 16 && sizeof(0, grid) == sizeof(void *));
    CHECK((char *)(&grid + 1) - (char *)grid == 48);
    CHECK(p < p + 1 && p + 1 >= p && !(p > p) && p != NULL && !!p);
    CHECK((char *)-1 > (char *)1);
    CHECK(*(*handle += 2) == 6 && *(p -= one) == 5 && *p-- == 5 && *p == 4);
    CHECK(&*p == p && &p[0] == p && &*(int *)NULL == NULL);
    CHECK("abc"[1] == 'b' && *"" == 0 && sizeof "abc" == 4 && (*&"abc")[2] == 'c');
    return 0;
}
