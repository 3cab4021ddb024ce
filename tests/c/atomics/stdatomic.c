#include <stdatomic.h>
#include "../check.h"

static atomic_flag lock = ATOMIC_FLAG_INIT;
static atomic_long total = 3;

int main(void) {
    atomic_int n;
    atomic_uchar byte = 255;
    _Atomic double real = 1.5;
    int expected = 0;
    atomic_init(&n, 1);
    CHECK(atomic_load(&n) == 1 && atomic_exchange(&n, 2) == 1 && atomic_load_explicit(&n, memory_order_acquire) == 2);
    CHECK(!atomic_compare_exchange_strong(&n, &expected, 9) && expected == 2 && n == 2);
    CHECK(atomic_compare_exchange_strong(&n, &expected, 9) && expected == 2 && n == 9);
    while (!atomic_compare_exchange_weak_explicit(&n, &expected, 12, memory_order_acq_rel, memory_order_relaxed)) {}
    CHECK(atomic_fetch_and(&n, 6) == 12 && atomic_fetch_or(&n, 1) == 4 && atomic_fetch_xor(&n, 7) == 5 && n == 2);
    CHECK(atomic_fetch_add(&byte, 2) == 255 && byte == 1 && atomic_fetch_sub(&total, 5) == 3 && total == -2);
    atomic_store_explicit(&total, 1l << 40, memory_order_release);
    atomic_thread_fence(memory_order_seq_cst), atomic_signal_fence(memory_order_seq_cst);
    CHECK(kill_dependency(total) == 1l << 40 && atomic_exchange(&real, 2) == 1.5 && atomic_load(&real) == 2);
    CHECK(!atomic_flag_test_and_set(&lock) && atomic_flag_test_and_set(&lock));
    atomic_flag_clear(&lock);
    CHECK(!atomic_flag_test_and_set(&lock) && atomic_is_lock_free(&n) && ATOMIC_POINTER_LOCK_FREE == 2);
    return 0;
}
