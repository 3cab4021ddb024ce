#include "../check.h"

extern int magnitude(int) __asm__("abs");
int renamed __asm__("another_name") = 3;
extern int another_name;
static int local(void) __asm__("local.1");
static int local(void) { return 4; }
int defined(void) asm("real" "_name");
int defined(void) { return 5; }
int real_name(void);

int main(void) {
    CHECK(magnitude(-2) == 2 && another_name == 3 && local() == 4 && real_name() == 5);
    return 0;
}
