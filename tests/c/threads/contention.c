/* No update is lost when threads race. */
#include <pthread.h>
#include <stdatomic.h>
#include "../check.h"

enum { THREADS = 4, ROUNDS = 20000 };

static atomic_int counted;
static _Atomic unsigned multiplied = 1;
static long synced, locked;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t start;

static void *work(void *index) {
    pthread_barrier_wait(&start);
    for (int i = 0; i < ROUNDS; i++) {
        counted++, multiplied *= 3, __sync_fetch_and_add(&synced, 2);
        pthread_mutex_lock(&mutex), locked++, pthread_mutex_unlock(&mutex);
    }
    return index;
}

int main(void) {
    pthread_t threads[THREADS];
    unsigned product = 1;
    pthread_barrier_init(&start, 0, THREADS);
    for (long i = 0; i < THREADS; i++) CHECK(pthread_create(&threads[i], 0, work, (void *)i) == 0);
    for (long i = 0; i < THREADS; i++) { void *result; CHECK(pthread_join(threads[i], &result) == 0 && result == (void *)i); }
    for (int i = 0; i < THREADS * ROUNDS; i++) product *= 3;
    CHECK(counted == THREADS * ROUNDS && multiplied == product && synced == 2 * counted && locked == counted);
    return 0;
}
