/* Handlers run last to first, and then buffered output is written. */
#include <stdio.h>
#include <stdlib.h>

static void first(void) { printf("first\n"); }
static void added_late(void) { printf("late, "); }
static void second(void) { printf("second, "), atexit(added_late); }
static _Noreturn void leave(void) { exit(0); }

int main(void) {
    atexit(first), atexit(second);
    printf("main, ");
    leave();
}
