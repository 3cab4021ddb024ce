#include "../check.h"

struct point { int x, y; };
struct line { struct point from, to; unsigned flag : 1, level : 4; };
static struct point make(int x) { return (struct point){x, x + 1}; }

int main(void) {
    int n = 3, m = n + 1;
    struct point p = {n, m}, copy = p, made = make(7);
    struct line line = {p, make(5), n & 1, m}, elided[] = {p, 8, 9, 0, 1, made};
    struct line mixed = {.to = p, .from.y = n};
    struct { struct point *self, point; } own = {&own.point, {n}};
    double converted[] = {n, 1.5f, [3] = m};
    CHECK(copy.x == 3 && copy.y == 4 && made.y == 8);
    CHECK(line.from.y == 4 && line.to.x == 5 && line.flag == 1 && line.level == 4);
    CHECK(sizeof elided == 2 * sizeof line && elided[0].to.y == 9 && elided[1].from.x == 7 && !elided[1].to.x);
    CHECK(mixed.from.x == 0 && mixed.from.y == 3 && mixed.to.y == 4 && !mixed.level);
    CHECK(own.self->x == 3 && own.self->y == 0);
    CHECK(converted[0] == 3 && converted[2] == 0 && converted[3] == 4);
    return 0;
}
