#include <stddef.h>
#include "../check.h"
#include "../has_type.h"

struct record { char tag; struct { int list[4]; } inner[2]; };
typedef int Number;
static int unknown;
static int chosen = __builtin_constant_p(3) ? 3 : 4;

int main(void) {
    volatile int n = 1;
    int calls = 0;
    CHECK(__builtin_constant_p(1 + 2) && __builtin_constant_p(1.5) && __builtin_constant_p("text") && chosen == 3);
    CHECK(!__builtin_constant_p(n) && !__builtin_constant_p(unknown++) && unknown == 0);
    CHECK(__builtin_types_compatible_p(Number, const int) && __builtin_types_compatible_p(int[], int[3]));
    CHECK(!__builtin_types_compatible_p(long, long long) && !__builtin_types_compatible_p(char *, const char *));
    CHECK(HAS_TYPE(__builtin_choose_expr(1, 'a', 1.0), int) && __builtin_choose_expr(0, calls++, 5) == 5 && !calls);
    __builtin_choose_expr(1, calls, unknown) = 2;
    CHECK(calls == 2 && __builtin_offsetof(struct record, inner[n].list[calls]) == 28);
    CHECK(__builtin_classify_type(1) == 1 && __builtin_classify_type(&n) == 5 && __builtin_classify_type(1.0) == 8);
    CHECK(__builtin_LINE() == __LINE__ && __builtin_FUNCTION()[0] == 'm');
    char *volatile opaque = 0;
    CHECK(__builtin_object_size(opaque, 0) == (size_t)-1 && __builtin_object_size(opaque, 2) == 0);
    return 0;
}
