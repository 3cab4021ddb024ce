#include "../check.h"

#define RAW(...) #__VA_ARGS__
#define SPELLS(text, ...) (__builtin_strcmp(text, RAW(__VA_ARGS__)) == 0)
#define JOIN(a, b) a##b
#define THIRD(a, b, c, ...) c
#define COUNT(...) THIRD(__VA_ARGS__ __VA_OPT__(, ) 2, 1, 0)
#define CALL(function, rest...) function(1, ##rest)

static int value = 4;
#define value (value + 1)

static int first(int a, ...) { return a; }

int main(void) {
    CHECK(value == 5);
    CHECK(JOIN(0x, 1f) == 31);
    CHECK(COUNT() == 0 && COUNT(a) == 1 && COUNT(a, (b, c)) == 2);
    CHECK(CALL(first) + CALL(first, 2, 3) == 2);
    CHECK(SPELLS("(value + 1) \"\\n\"", value   "\n"));
    CHECK(__COUNTER__ + 1 == __COUNTER__);
    CHECK(sizeof __DATE__ == 12 && sizeof __TIME__ == 9);
#line 500 "renamed.c"
    CHECK(__LINE__ == 500 && SPELLS("\"renamed.c\"", __FILE__));
    return 0;
}
