// flags: -pthread support/thread_local_owner.c
#include "../check.h"
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

extern _Thread_local int shared;
int read_shared(void);

static int global;
static _Thread_local struct { int *pointer; const char *text; char rest[5000]; } own = {&global, "text"};
static _Thread_local _Alignas(256) char aligned;
static pthread_key_t key;
static int seen_by_key;

static void check_fresh(void) {
    errno = EDOM;
    CHECK(shared == 7 && errno == EDOM);
    CHECK(own.pointer == &global && own.text[3] == 't' && own.rest[4999] == 0);
    CHECK((uintptr_t)&aligned % 256 == 0);
    shared = 8;
    own.rest[4999] = 1;
    CHECK(read_shared() == 8);
}

static void key_destructor(void *unused) { seen_by_key += shared; }
static void at_exit(void) { if (shared != 8) _Exit(1); }

static void *work(void *main_copy) {
    check_fresh();
    CHECK(&shared != main_copy);
    pthread_setspecific(key, main_copy);
    return 0;
}

int main(void) {
    check_fresh();
    pthread_key_create(&key, key_destructor);
    for (int round = 0; round < 3; round++) {
        pthread_t thread;
        CHECK(pthread_create(&thread, 0, work, &shared) == 0);
        pthread_join(thread, 0);
    }
    CHECK(seen_by_key == 3 * 8);
    atexit(at_exit);
    return 0;
}
