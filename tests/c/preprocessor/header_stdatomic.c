#include "../check.h"
#include <stdatomic.h>

struct point { int x, y; };

int main(void) {
    atomic_int counter = ATOMIC_VAR_INIT(5);
    int expected = 0;
    CHECK(atomic_fetch_add(&counter, 2) == 5 && atomic_load(&counter) == 7);
    CHECK(!atomic_compare_exchange_strong(&counter, &expected, 1) && expected == 7);
    CHECK(atomic_compare_exchange_strong(&counter, &expected, 1) && counter == 1);
    atomic_store_explicit(&counter, atomic_exchange(&counter, 9) + 1, memory_order_release);
    CHECK(counter == 2);

    _Atomic double real;
    atomic_init(&real, 1);
    CHECK(atomic_exchange(&real, 2.5) == 1.0 && atomic_load(&real) == 2.5);

    _Atomic struct point point;
    atomic_store(&point, ((struct point){3, 4}));
    CHECK(atomic_load(&point).y == 4);

    atomic_flag flag = ATOMIC_FLAG_INIT;
    CHECK(!atomic_flag_test_and_set(&flag) && atomic_flag_test_and_set(&flag));
    atomic_flag_clear(&flag);
    atomic_thread_fence(memory_order_seq_cst);
    CHECK(!atomic_flag_test_and_set(&flag) && atomic_is_lock_free(&counter));
    return 0;
}
