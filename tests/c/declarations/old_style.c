/* The default dialect takes K&R definitions, and programs that define C23's keywords themselves. */
#include "../check.h"

typedef enum { false, true } bool;

int unspecified();
static double promoted(c, f, p, s) char c; float f; register int *p; short s; { return c + f + *p + s + sizeof f; }
static int reordered(a, b) int b, a; { return a - b; }
static int narrowed(c) unsigned char c; { return c; }
int prototyped(int, double);
int prototyped(n, x) int n; double x; { return n * x; }

int main() {
    int one = 1, (*loose)() = unspecified;
    bool flag = true;
    CHECK(promoted('\2', 0.5f, &one, 3) == 10.5);
    CHECK(reordered(5, 3) == 2 && narrowed(0x101) == 1 && prototyped(2, 3) == 6);
    CHECK(unspecified(2, 1.5f) == 3 && loose(4, 0.5) == 2);
    CHECK(sizeof flag == sizeof(int) && flag + 1 == 2 && !false);
    return 0;
}

int unspecified(int n, double x) { return n * x; }
