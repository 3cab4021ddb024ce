// flags: support/strong.c
#include "../check.h"

int by_pragma(void) { return 1; }
int by_attribute(void) { return 1; }

int main(void) {
    CHECK(by_pragma() == 2 && by_attribute() == 2);
    return 0;
}

#pragma weak by_pragma
int by_attribute(void) __attribute__((weak));
