#include "../check.h"

enum { ORDER = __ATOMIC_SEQ_CST };

#define BUILTINS(T)                                                                                      \
    do {                                                                                                 \
        T cells[3] = {1, 5, 1}, *p = cells + 1, expected = 0, value = 3, old;                            \
        CHECK(__atomic_fetch_add(p, 2, ORDER) == 5 && __atomic_sub_fetch(p, 8, ORDER) == (T)-1);         \
        CHECK(__atomic_and_fetch(p, 12, ORDER) == 12 && __atomic_or_fetch(p, 1, ORDER) == 13);           \
        CHECK(__atomic_xor_fetch(p, 4, ORDER) == 9 && __atomic_nand_fetch(p, 3, ORDER) == (T)~1);        \
        CHECK(__atomic_exchange_n(p, 4, ORDER) == (T)~1 && __atomic_load_n(p, ORDER) == 4);              \
        CHECK(!__atomic_compare_exchange_n(p, &expected, 6, 0, ORDER, ORDER) && expected == 4);          \
        CHECK(__atomic_compare_exchange(p, &expected, &value, 0, ORDER, ORDER) && *p == 3);              \
        __atomic_store_n(p, 8, ORDER), __atomic_exchange(p, &value, &old, ORDER);                        \
        CHECK(old == 8 && (__atomic_store(p, &old, ORDER), __atomic_load(p, &value, ORDER), value == 8)); \
        CHECK(__sync_fetch_and_add(p, 1) == 8 && __sync_sub_and_fetch(p, 10) == (T)-1);                  \
        CHECK(__sync_val_compare_and_swap(p, (T)-1, 2) == (T)-1 && !__sync_bool_compare_and_swap(p, 1, 0)); \
        CHECK(__sync_fetch_and_or(p, 5) == 2 && __sync_and_and_fetch(p, 6) == 6 && __sync_fetch_and_xor(p, 1) == 6); \
        CHECK(__sync_lock_test_and_set(p, 1) == 7 && (__sync_lock_release(p), *p == 0));                 \
        CHECK(cells[0] == 1 && cells[2] == 1);                                                           \
    } while (0)

int main(void) {
    BUILTINS(signed char);
    BUILTINS(unsigned char);
    BUILTINS(short);
    BUILTINS(unsigned);
    BUILTINS(long long);

    int list[2], *pointer = list;
    char flag = 0;
    CHECK(__atomic_add_fetch(&pointer, sizeof(int), ORDER) == list + 1);
    CHECK(!__atomic_test_and_set(&flag, ORDER) && flag && (__atomic_clear(&flag, ORDER), !flag));
    __sync_synchronize();
    _Static_assert(__atomic_always_lock_free(sizeof(long), 0), "a word is lock-free");
    return 0;
}
