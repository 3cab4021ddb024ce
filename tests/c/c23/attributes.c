#include "../check.h"

[[nodiscard("why")]] static int kept(void) { return 1; }
[[deprecated, maybe_unused]] static int old;
[[noreturn]] static void leave(void) { __builtin_exit(0); }
static int second([[maybe_unused]] int a, int b [[maybe_unused]]) { return b; }
struct [[gnu::packed]] packed { char c; [[maybe_unused]] int n; };
struct spaced { char c; [[__gnu__::__aligned__(16)]] char far; };
enum [[maybe_unused]] choice { FIRST [[maybe_unused]] = 1 };
[[]];

int main(void) {
    int n = 0, *[[]] pointer = &n, list [[maybe_unused]] [2];
    switch (kept()) { case FIRST: n++; [[fallthrough]]; default: n++; }
    [[maybe_unused]] label: CHECK(*pointer == 2 && second(1, 2) == 2);
    CHECK(sizeof(struct packed) == 5 && sizeof(struct spaced) == 32);
    leave();
}
