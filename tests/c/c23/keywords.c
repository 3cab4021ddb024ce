// gcc: gcc 12 lacks this part of C23
#include "../check.h"
#include "../has_type.h"

static_assert(sizeof(bool) == 1);
static_assert(true, "with a message");
static thread_local bool seen;
alignas(16) static char aligned;

int main(void) {
    bool yes = 5;
    const volatile int qualified = 1;
    typeof(qualified) same = 2;
    typeof_unqual(qualified) plain = 3;
    typeof(int[2]) pair = {1, 2};
    CHECK(yes == true && !false && HAS_TYPE(true, bool) && !seen && !aligned && alignof(int) == 4);
    CHECK(HAS_TYPE(&same, const volatile int *) && HAS_TYPE(&plain, int *) && sizeof pair == 8);
    CHECK(HAS_TYPE((typeof_unqual(_Atomic int) *)0, int *) && HAS_TYPE(&(typeof(qualified + 0)){0}, int *));
    return 0;
}
