/* A struct's value is apart from the object that it came from and the one that it goes to. */
#include "../check.h"

typedef struct { long a, b, c; } Big;
typedef struct { float x, y; } Small;
typedef struct { int list[3]; } Wrapped;

static Big global = {1, 2, 3};
static Big reversed(const Big *from) { Big to; to.a = from->c; to.b = from->b; to.c = from->a; return to; }
static Big from_global(void) { return (Big){global.c, global.a, global.b}; }
static long change_then_read(Big copy) { global.a = 99; return copy.a; }
static Small small(float x, float y) { return (Small){x, y}; }
static Small minus(Small a, Small b) { return small(a.x - b.x, a.y - b.y); }
static Wrapped wrapped(int n) { return (Wrapped){{n, n + 1, n + 2}}; }
static Big count_down(int n) { if (!n) return (Big){0}; Big rest = count_down(n - 1); rest.c += n; return rest; }

int main(void) {
    Big x = {1, 2, 3}, y, z, *p = &x;
    x = reversed(&x);
    CHECK(x.a == 3 && x.c == 1);
    global = from_global();
    CHECK(global.a == 3 && global.b == 1 && global.c == 2);
    CHECK(change_then_read(global) == 3);
    z = y = x, *p = *p;
    CHECK(z.a == 3 && y.c == 1 && x.b == 2 && (y = global).a == 99 && (0, z).b == 2);
    CHECK(minus(small(5, 7), minus(small(3, 3), small(2, 1))).y == 5);
    CHECK(wrapped(4).list[2] + wrapped(10).list[1] == 17);
    CHECK(count_down(4).c == 10);
    reversed(p);

    struct link { struct link *next; int n; } last = {0, 2}, head = {&last, 1};
    head = *head.next;
    CHECK(head.n == 2 && !head.next);
    return 0;
}
