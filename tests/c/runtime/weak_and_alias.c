// flags: support/strong.c
#include "../check.h"

__attribute__((weak)) int overridden(void) { return 1; }
__attribute__((weak)) int overridden_value = 1;
__attribute__((weak)) int kept(void) { return 3; }
int weak_elsewhere(void) { return 4; }
__attribute__((weak)) int absent(void);
__attribute__((weak)) extern int absent_value;
int (*absent_pointer)(void) = absent;

static int target(void) { return 5; }
int alias(void) __attribute__((alias("target")));
int own_body(void) __attribute__((alias("overridden")));
int value = 6;
extern int value_alias __attribute__((alias("value")));
int through_aliases(void);

int main(void) {
    CHECK(overridden() == 2 && overridden_value == 2);
    CHECK(kept() == 3 && weak_elsewhere() == 4);
    CHECK(!absent && !&absent_value && !absent_pointer);
    CHECK(alias() == 5 && own_body() == 1);
    CHECK(through_aliases() == 5 + 6 + 4);
    return 0;
}
