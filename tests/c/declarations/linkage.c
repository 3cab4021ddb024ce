#include "../check.h"

int tentative;
int tentative;
int later;
int later = 4;
static int hidden;
extern int hidden;
extern int grows[];
int grows[3];
extern int defined;
int defined = 6;
extern struct late late_object;
struct late { int n; } late_object = {8};

static int private(void);
int private(void) { return 1; }
inline int with_body(void) { return 2; }
extern int with_body(void);
static inline int local_inline(void) { static int calls; return ++calls; }

static int counter(void) { static int count = 10; return count++; }
static int other_counter(void) { static int count; { static int count = 50; count++; } return count++; }

int main(void) {
    extern int declared_inside;
    int defined_below(void);
    int (*volatile through_pointer)(void) = with_body;
    CHECK(tentative == 0 && later == 4 && hidden == 0 && sizeof grows == 12 && defined == 6 && late_object.n == 8);
    CHECK(private() == 1 && through_pointer() == 2 && local_inline() == 1 && local_inline() == 2);
    CHECK(counter() == 10 && other_counter() == 0 && counter() == 11 && other_counter() == 1);
    CHECK(declared_inside == 3 && defined_below() == 5);
    return 0;
}

int declared_inside = 3;
int defined_below(void) { return 5; }
