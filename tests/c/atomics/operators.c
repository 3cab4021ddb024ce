#include "../check.h"
#include "../has_type.h"

typedef struct { short a, b; } Pair;

#define OPERATORS(T)                                                           \
    do {                                                                       \
        _Atomic T x = 5;                                                       \
        CHECK(x++ == 5 && ++x == 7 && x-- == 7 && --x == 5 && (x = 6) == 6);   \
        CHECK((x += 4) == 10 && (x -= 1) == 9 && (x *= 3) == 27 && (x /= 2) == 13 && (x %= 8) == 5); \
        CHECK((x <<= 2) == 20 && (x >>= 1) == 10 && (x |= 5) == 15 && (x &= 6) == 6 && (x ^= 3) == 5); \
        CHECK((x *= 0.5) == 2 && (x -= 3) == (T)-1 && x == (T)-1 && HAS_TYPE(x, T)); \
    } while (0)

int main(void) {
    OPERATORS(signed char);
    OPERATORS(unsigned short);
    OPERATORS(int);
    OPERATORS(unsigned long long);

    int list[4] = {0, 1, 2, 3};
    int *_Atomic pointer = list;
    _Atomic(_Bool) flag = 0;
    _Atomic(Pair) pair = (Pair){1, 2};
    CHECK(*++pointer == 1 && *(pointer += 2) == 3 && *pointer-- == 3 && pointer == list + 2);
    CHECK((flag += 2) == 1 && flag++ == 1 && flag == 1);
    Pair old = pair;
    pair = (Pair){3, 4};
    Pair now = pair;
    CHECK(old.b == 2 && now.a == 3 && _Alignof(_Atomic(Pair)) == 4);
    return 0;
}
