/* A name means its innermost declaration, from the end of its declarator on. */
#include "../check.h"
#include "../has_type.h"

typedef char T;
typedef int Row[2];
typedef int Row[2];
struct tag { char c; };
enum { VALUE = 1 };
int n = 1;

static int shadowed(int T) { return T * 2; }
static int takes_function(int (T)), takes_function(int (*f)(char)) ;
static int takes_function(int f(T)) { return f == 0; }
struct members { T T; unsigned tag; };

int main(void) {
    int n = 2;
    { int n = 3; CHECK(n == 3); { extern int n; CHECK(n == 1); } }
    CHECK(n == 2);
    { long long T = sizeof(T); CHECK(T == 8); }
    { T T = 3; CHECK((T) - 1 == 2); }
    { unsigned T; CHECK(sizeof T == 4); }
    { const T c = 0; CHECK(sizeof c == 1 && (T) - 1 == (char)-1); }
    { enum { VALUE = VALUE + 1, T }; CHECK(VALUE == 2 && T == 3); }
    { struct tag { int big[4]; }; CHECK(sizeof(struct tag) == 16); }
    { struct tag; struct holder { struct tag *p; } h; struct tag { short s; }; CHECK(sizeof *h.p == 2); }
    { void *self = &self; CHECK(self == &self); }
    { const Row row = {1, 2}; CHECK(HAS_TYPE(row, const int *)); }
    for (int T = 0; T < 1; T++) if (T) ;
    T after_loop = 0;
    if (sizeof(enum { VALUE = 9 })) CHECK(VALUE == 9);
    CHECK(VALUE == 1 && sizeof(struct tag) == 1 && sizeof after_loop == 1);
    CHECK(shadowed(4) == 8 && takes_function(0) && sizeof(struct members) == 8);

    int größe = 5, \u00e9 = 6, with$dollar = 7;
    CHECK(gr\u00f6\u00dfe + é + with$dollar == 18);
    return 0;
}
