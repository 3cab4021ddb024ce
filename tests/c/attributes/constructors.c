/* Constructors run by priority before `main`; destructors in reverse, after `atexit` handlers. */
#include <stdio.h>
#include <stdlib.h>

__attribute__((constructor)) static void plain(void) { puts("constructor"); }
__attribute__((constructor(200))) static void second(void) { puts("constructor 200"); }
static void first(void) __attribute__((constructor(101)));
static void first(void) { puts("constructor 101"); }
__attribute__((destructor(101))) static void last(void) { puts("destructor 101"); }
__attribute__((destructor)) static void finish(void) { puts("destructor"); }
static void at_exit(void) { puts("atexit"); }

int main(void) {
    atexit(at_exit);
    puts("main");
    return 0;
}
