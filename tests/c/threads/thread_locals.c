/* Each thread has its own copy, which starts with the initial value. */
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include "../check.h"

static int target;
_Thread_local int counter = 10;
static __thread char zeroed[5000];
static _Thread_local struct { int *pointer; double real; } mixed = {&target, 1.5};
static _Thread_local _Alignas(64) char aligned;
extern _Thread_local int defined_later;

static int next(void) { static _Thread_local int calls; return ++calls; }

/* A thread's first access, which may allocate, keeps the values that are in registers. */
static double first_access(int a, int b, int c, double x, double y) { return a * b + x * y + counter + c + x; }

static void *work(void *others_counter) {
    CHECK(first_access(2, 3, 4, 0.5, 8) == 24.5);
    CHECK(&counter != others_counter && *(int *)others_counter == 99);
    CHECK(zeroed[4999] == 0 && mixed.pointer == &target && mixed.real == 1.5 && defined_later == 7);
    CHECK((uintptr_t)&aligned % 64 == 0 && next() == 1 && next() == 2);
    counter++, zeroed[4999] = 1, mixed.real = 0, defined_later = 0, errno = EDOM;
    return 0;
}

int main(void) {
    counter = 99;
    CHECK(next() == 1);
    for (int i = 0; i < 3; i++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, 0, work, &counter) == 0 && pthread_join(thread, 0) == 0);
    }
    CHECK(counter == 99 && zeroed[4999] == 0 && mixed.real == 1.5 && next() == 2 && errno != EDOM);
    return 0;
}

_Thread_local int defined_later = 7;
