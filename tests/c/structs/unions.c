/* A store through one member is seen through the others. */
#include "../check.h"

union word { unsigned n; float x; unsigned char bytes[4]; struct { unsigned short low, high; }; };
union shapes { struct { int kind, radius; } circle; struct { int kind; char name[4]; } label; };

static unsigned bits_of(float x) { return (union word){.x = x}.n; }
static unsigned overwritten(union word *w) { w->n = 1; w->x = 2; return w->n; }

int main(void) {
    union word w = {0x11223344};
    union shapes shape = {.circle = {1, 0x41}};
    CHECK(w.bytes[0] == 0x44 && w.high == 0x1122);
    w.bytes[1] = 0xff;
    CHECK(w.n == 0x1122ff44);
    w.high++;
    CHECK(w.n == 0x1123ff44);
    w.x = 1, w.n |= 0x80000000;
    CHECK(w.x == -1);
    for (int i = 0; i < 3; i++) w.n += 1 << 23, w.x *= 2;
    CHECK(w.x == -64);
    CHECK(bits_of(0.5f) == 0x3f000000 && overwritten(&w) == 0x40000000);
    CHECK(shape.label.kind == 1 && shape.label.name[0] == 'A' && (void *)&shape.label == &shape);
    return 0;
}
