/* Checks an initializer for a static object and for an automatic one, each named `x`. */
#include "../check.h"

static void soil_stack(void) {
    volatile char junk[4096];
    for (unsigned i = 0; i < sizeof junk; i++) junk[i] = 0x55;
}

#define BOTH_WAYS(holds, ...)                    \
    do {                                         \
        { static __VA_ARGS__; CHECK(holds); }    \
        { __VA_ARGS__; CHECK(holds); }           \
    } while (0)

/* Runs `checks` where a byte that is left out does not happen to be zero. */
static void checks(void);
int main(void) {
    soil_stack();
    checks();
    return 0;
}
