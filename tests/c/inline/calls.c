/* Inlined calls behave like real ones. */
#include <string.h>
#include "../check.h"

typedef struct { float x, y, z; } Vec3;
typedef struct { char tag; short small; long large; } Padded;

static inline Vec3 vec(float x, float y, float z) { return (Vec3){x, y, z}; }
static inline Vec3 add(Vec3 a, Vec3 b) { return vec(a.x + b.x, a.y + b.y, a.z + b.z); }
static inline Vec3 turn(Vec3 a) { Vec3 r; r.x = a.y; r.y = a.z; r.z = a.x; return r; }
static inline Vec3 either(int first, Vec3 a, Vec3 b) { if (first) return a; return b; }
static inline float overwrite(Vec3 a, Vec3 *same) { same->x = 100; return a.x; }
static inline float spoil(Vec3 a) { a.x = 0; return a.y; }
static inline int same(int x) { return x; }
static inline int count_down(int n) { int sum = 0; while (n) sum += n--; return sum; }
static inline signed char narrow(int x) { return x; }
static inline unsigned divide(unsigned a, unsigned b) { return b ? a / b : 0; }
static inline long shift(long a, int count) { return (unsigned long)a >> count; }
static inline int pick(int x) { switch (x) { case -1: return 5; case 2 ... 4: return 6; } return 7; }
static inline void swap(int *a, int *b) { int t = *a; *a = *b; *b = t; }
static inline int next(void) { static int count; return ++count; }
static inline unsigned read32(const void *p) { unsigned x; memcpy(&x, p, 4); return x; }
static inline unsigned bits(float f) { union { float f; unsigned u; } pun = {f}; return pun.u; }
static inline Padded bump(Padded p) { p.small--; return p; }

static int carried_over_turns(int n) {
    struct { int previous, sum; } state;
    for (int i = 0; i < n; i++) {
        if (i == 0) state.previous = state.sum = 0;
        state.sum += state.previous;
        state.previous = count_down(i);
    }
    return state.sum;
}

typedef struct Node { const struct Node *next; long value; } Node;

static long walk_by_value(const Node *first) {
    long sum = 0;
    for (Node node = *first; node.next; node = *node.next) sum = sum * 10 + node.value;
    return sum;
}

int main(void) {
    Vec3 v = vec(1, 2, 3);
    for (int i = 0; i < 4; i++) v = turn(v);
    CHECK(v.x == 2 && v.y == 3 && v.z == 1);
    for (int i = 0; i < 3; i++) v = add(v, either(i & 1, v, vec(1, 1, 1)));
    CHECK(v.x == 7 && v.y == 9 && v.z == 5);
    CHECK(spoil(v) == 9 && v.x == 7);
    Vec3 w = v;
    CHECK(overwrite(w, &w) == 7 && w.x == 100);

    int a = 4, b = 5;
    int old = same(a);
    a++;
    CHECK(old == 4 && count_down(a) == 15 && a == 5);
    for (int i = 0; i < 3; i++) { a += i; swap(&a, &b); }
    CHECK(a == 6 && b == 7);
    CHECK(narrow(0x180) == -128 && divide(-2, 2) == 0x7fffffff && divide(1, 0) == 0);
    CHECK(shift(-1, 60) == 15 && pick(-1) == 5 && pick(3) == 6 && pick(5) == 7);
    CHECK(next() == 1 && next() == 2);
    CHECK(read32("-abcd" + 1) == 0x64636261 && bits(-2) == 0xc0000000);

    Padded p = {-1, -32768, 1l << 40}, q = bump(p);
    CHECK(q.tag == -1 && q.small == 32767 && q.large == 1l << 40 && p.small == -32768);
    CHECK(carried_over_turns(5) == 10);
    static const Node list[] = {{list + 1, 1}, {list + 2, 2}, {list + 3, 3}, {0, 4}};
    CHECK(walk_by_value(list) == 123);
    return 0;
}
