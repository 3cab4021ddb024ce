#include "../check.h"
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

extern void *__dso_handle;
int __cxa_atexit(void (*)(void *), void *, void *);

static int forks, in_parent = 1;
static void count_fork(void) { forks++; }
static void leave(void) { _exit(40 + forks); }
static void succeed(void *unused) { _exit(0); }

static int (*const print)(const char *) = puts;
static FILE **const stream = &stdout;

int main(void) {
    volatile double two = 2;
    volatile __int128 wide = (__int128)1 << 100;
    CHECK(pow(two, 10) == 1024 && wide / 3 % 7 == 5);
    CHECK(print == puts && (void *)puts == dlsym(0, "puts") && fileno(*stream) == 1);

    CHECK(pthread_atfork(count_fork, 0, count_fork) == 0 && at_quick_exit(leave) == 0);
    int status, child = fork();
    if (child == 0) {
        in_parent = 0;
        quick_exit(1);
    }
    CHECK(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 42);
    CHECK(forks == 1 && in_parent);

    __cxa_atexit(succeed, 0, &__dso_handle);
    return 1;
}
