/* Code that a constant condition rules out refers to nothing, so it links without its callees. */
#include "../check.h"

void never_defined(void);
int nor_this(void);
static inline void unused(void) { never_defined(); }

int main(void) {
    if (0) never_defined();
    if (sizeof(int) == 4) ; else never_defined();
    while (0) never_defined();
    CHECK(1 || nor_this());
    CHECK((0 ? nor_this() : 2) == 2 && sizeof nor_this() == sizeof(int));
}
