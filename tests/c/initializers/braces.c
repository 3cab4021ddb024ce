#include "both_ways.h"

struct point { int x, y; };
struct shape { char tag; struct point corners[2]; double weight; };
union either { struct point point; char bytes[16]; };
struct gaps { int a : 3, : 5, b : 4; struct {} nothing; int c; };

static void checks(void) {
    BOTH_WAYS(x == 3, int x = {3});
    BOTH_WAYS(x == 2, int x = 2.9);
    BOTH_WAYS(sizeof x == 12 && x[2] == 3, int x[] = {1, 2, 3,});
    BOTH_WAYS(x[0] == 1 && x[1] == 0 && x[299] == 0, short x[300] = {1});
    BOTH_WAYS(x[0][1] == 0 && x[1][0] == 2 && x[1][1] == 3, int x[2][2] = {{1}, {2, 3}});
    BOTH_WAYS(sizeof x == 24 && x[1][0] == 4 && x[1][2] == 0, int x[][3] = {1, 2, 3, 4});
    BOTH_WAYS(x[0][1] == 2 && x[1][0] == 3 && x[1][1] == 0 && x[2][0] == 4, int x[3][2] = {1, 2, {3}, 4});
    BOTH_WAYS(x.corners[1].x == 4 && x.weight == 6, struct shape x = {1, 2, 3, 4, 5, 6});
    BOTH_WAYS(x.corners[1].y == 0 && x.weight == 5, struct shape x = {1, {2, 3, 4}, 5});
    BOTH_WAYS(x.tag == 0 && x.corners[1].y == 0 && x.weight == 0, struct shape x = {0});
    BOTH_WAYS(sizeof x == 16 && x[1].x == 3 && x[1].y == 0, struct point x[] = {1, 2, 3});
    BOTH_WAYS(x[0].point.y == 2 && x[1].point.x == 3, union either x[] = {1, 2, 3});
    BOTH_WAYS(x.a == 1 && x.b == 2 && x.c == 3, struct gaps x = {1, 2, {}, 3});
    BOTH_WAYS(x[0] == 1 && x[1] == 0.5L && x[2] == 0, long double x[3] = {1, 0.5f});
    BOTH_WAYS(x[0] == 1 && x[1] == 1 && x[2] == 0, _Bool x[] = {256, 0.5, 0});

    typedef int Open[];
    Open two = {1, 2}, three = {1, 2, 3};
    CHECK(sizeof two == 8 && sizeof three == 12);
}
