/* Attributes that change no meaning are taken wherever gcc takes them. */
#include "../check.h"

__attribute__((noinline, cold)) static int __attribute__((const, nothrow)) one(void) { return 1; }
static inline __attribute__((always_inline, hot)) int two(int n __attribute__((unused))) { return 2; }
int logs(const char *, ...) __attribute__((format(printf, 1, 2), nonnull(1))) __attribute__(());
void *allocates(int) __attribute__((malloc, alloc_size(1), warn_unused_result, visibility("default")));
static int a __attribute__((used)) = 3, __attribute__((unused)) b, c __attribute__((section(".data.own"))) = 4;
extern inline __attribute__((gnu_inline)) int abs(int n) { return n < 0 ? -n : n; }
typedef float __attribute__((may_alias)) Aliasing;
enum { OLD __attribute__((deprecated("why"))) = 1, NEW };

int main(void) {
    int *__attribute__((unused)) const p = &a, (__attribute__((unused)) *f)(void) = one;
    switch (*p) { case 3: a++; __attribute__((fallthrough)); default: a++; }
label: __attribute__((unused));
    CHECK(f() + two(0) == 3 && a == 5 && c == 4 && NEW == 2 && abs(-a) == 5 && sizeof(Aliasing) == 4);
    CHECK((int __attribute__((unused)))1.5 == 1);
    return 0;
}
