#include "both_ways.h"

struct point { int x, y; };
struct line { struct point from, to; int width; };
struct deep { struct { struct point list[2]; int n; } inner[2]; int last; };
struct anonymous { int a; union { struct { int b, c; }; long long wide; }; int d; };
union number { char byte; double real; struct point point; };
struct named { char name[4]; int n; };

static void checks(void) {
    BOTH_WAYS(x.x == 2 && x.y == 1, struct point x = {.y = 1, .x = 2});
    BOTH_WAYS(sizeof x == 28 && x[1] == 3 && x[2] == 0 && x[6] == 2, int x[] = {[5] = 1, 2, [1] = 3});
    BOTH_WAYS(x[0] == 4 && x[1] == 5 && x[2] == 3, int x[] = {1, 2, 3, [0] = 4, 5});
    BOTH_WAYS(x[0][2] == 1 && x[1][0] == 2, int x[2][3] = {[0][2] = 1, 2});
    BOTH_WAYS(x.from.x == 0 && x.from.y == 1 && x.to.x == 2 && x.width == 4, struct line x = {.from.y = 1, 2, 3, 4});
    BOTH_WAYS(x.to.x == 1 && x.to.y == 2, struct line x = {.to.x = 1, .width = 9, .to.y = 2});
    BOTH_WAYS(x.to.x == 1 && x.to.y == 5, struct line x = {.to = {1, 2}, .to.y = 5});
    BOTH_WAYS(x.to.x == 1 && x.to.y == 0, struct line x = {.to.y = 5, .to = {1}});
    BOTH_WAYS(x.to.x == 1 && x.to.y == 2 && x.width == 3, struct line x = {.to = 1, 2, 3});
    BOTH_WAYS(x.inner[0].n == 2 && x.inner[1].list[0].x == 3 && !x.last, struct deep x = {.inner[0].list[1].y = 1, 2, 3});
    BOTH_WAYS(x.inner[1].list[1].y == 2 && x.last == 3, struct deep x = {.inner[1].list[1] = {1, 2}, .inner[1].n = 0, 3});
    BOTH_WAYS(sizeof x == 3 * sizeof *x && x[2].to.y == 1 && x[2].width == 2, struct line x[] = {[2].to.y = 1, 2});
    BOTH_WAYS(x.a == 0 && x.b == 0 && x.c == 1 && x.d == 2, struct anonymous x = {.c = 1, 2});
    BOTH_WAYS(x.wide == 1 && x.d == 2, struct anonymous x = {.wide = 1, 2});
    BOTH_WAYS(x.real == 1.5, union number x = {.real = 1.5});
    BOTH_WAYS(x.point.x == 0 && x.point.y == 2, union number x = {.real = 0.1, .point.y = 2});
    BOTH_WAYS(x.point.x == 1 && x.point.y == 2, union number x = {.point.x = 1, .point.y = 2});
    BOTH_WAYS(x.name[0] == 'a' && x.name[1] == 'X' && x.name[2] == 'c', struct named x = {"abc", .name[1] = 'X'});
    BOTH_WAYS(x.name[1] == 0 && x.name[2] == 0, struct named x = {.name[2] = 'X', .name = "a"});
    BOTH_WAYS(x[0] == 0 && x[1][0] == 'b', const char *x[] = {"a", "b", [0] = 0});
}
