#include "../check.h"

extern int missing_variable __attribute__((weak));
void missing_function(void) __attribute__((weak));
int abs(int) __attribute__((weak));
__attribute__((weak)) int fallback(void) { return 1; }
static void (*stored)(void) = missing_function;

int other_name(int) __attribute__((alias("original")));
int original(int n) { return n + 1; }
static int private(void) { return 3; }
int exposed(void) __attribute__((weak, alias("private")));
int variable = 4;
extern int same_variable __attribute__((alias("variable")));

int main(void) {
    int (*volatile found)(int) = abs;
    _Bool exists = missing_function;
    CHECK(&missing_variable == 0 && !missing_function && !stored && !exists && found && fallback() == 1);
    if (missing_function) missing_function();
    CHECK(other_name(1) == 2 && exposed() == 3);
    same_variable++;
    CHECK(*(volatile int *)&variable == 5);
    return 0;
}
