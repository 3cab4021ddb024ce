#include <threads.h>
#include "../check.h"

static mtx_t mutex;
static cnd_t changed;
static tss_t key;
static once_flag once = ONCE_FLAG_INIT;
static int is_open, initialized, destroyed;
static thread_local int own = 1;

static void initialize(void) { initialized++; }

/* Runs while its thread ends, when that thread's variables must still be there. */
static void destroy(void *value) { mtx_lock(&mutex), destroyed += own, mtx_unlock(&mutex); }

static int work(void *argument) {
    call_once(&once, initialize);
    tss_set(key, &own);
    own += *(int *)argument;
    mtx_lock(&mutex);
    while (!is_open) cnd_wait(&changed, &mutex);
    mtx_unlock(&mutex);
    if (own == 3) thrd_exit(30);
    return own;
}

int main(void) {
    thrd_t a, b;
    int one = 1, two = 2, result;
    CHECK(mtx_init(&mutex, mtx_plain) == thrd_success && cnd_init(&changed) == thrd_success);
    CHECK(tss_create(&key, destroy) == thrd_success);
    CHECK(thrd_create(&a, work, &one) == thrd_success && thrd_create(&b, work, &two) == thrd_success);
    mtx_lock(&mutex), is_open = 1, cnd_broadcast(&changed), mtx_unlock(&mutex);
    CHECK(thrd_join(a, &result) == thrd_success && result == 2);
    CHECK(thrd_join(b, &result) == thrd_success && result == 30);
    CHECK(initialized == 1 && destroyed == 5 && own == 1);
    return 0;
}
