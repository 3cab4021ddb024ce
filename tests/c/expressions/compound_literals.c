#include "../check.h"

struct point { int x, y; };
static int *primes = (int[]){2, 3, 5};
static struct point *origin = &(struct point){.y = 7};
static int sum(const int *list) { return *list ? *list + sum(list + 1) : 0; }
static int fresh(int n) { return ++*(int[]){n}; }

int main(void) {
    struct point p = {1, 2};
    CHECK(primes[2] == 5 && ++origin->y == 8 && origin->x == 0);
    CHECK(sum((int[5]){1, 2, p.y}) == 5 && sizeof(int[]){1, 2, 3} == 12);
    CHECK((int){3} + 1 == 4 && ++(int){3} == 4 && (struct point){8, 9}.y == 9);
    CHECK(fresh(1) == 2 && fresh(1) == 2);
    CHECK(&(int){0} != &(int){0});
    p = (struct point){p.y, p.x};
    CHECK(p.x == 2 && p.y == 1);
    for (int i = 0; i < 3; i++) {
        struct point *q = &(struct point){i};
        CHECK(q->x == i && q->y++ == 0);
    }
    return 0;
}
