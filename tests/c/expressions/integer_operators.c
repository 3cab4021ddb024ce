/* Each operator gives the same result whether its operands are constants, variables or memory. */
#include "../check.h"

#define GIVES(T, a, op, b, result)                                             \
    do {                                                                       \
        static const __typeof__((T)0 op (T)1) folded = (T)(a) op (T)(b);       \
        T x = a, y = b;                                                        \
        volatile T stored[2] = {a, b};                                         \
        CHECK(folded == (result));                                             \
        CHECK((x op y) == (result));                                           \
        CHECK((x op (T)(b)) == (result));                                      \
        CHECK(((T)(a) op y) == (result));                                      \
        CHECK((stored[0] op stored[1]) == (result));                           \
        CHECK(((x op y) ? 1 : 0) == ((result) != 0));                          \
    } while (0)

int main(void) {
    GIVES(int, 7, +, -9, -2);
    GIVES(int, 7, -, 128, -121);
    GIVES(int, -7, *, 9, -63);
    GIVES(int, -7, /, 2, -3);
    GIVES(int, -7, %, 2, -1);
    GIVES(int, 7, /, -2, -3);
    GIVES(int, 7, %, -2, 1);
    GIVES(int, 7, /, -1, -7);
    GIVES(int, -2147483647 - 1, /, -2147483647 - 1, 1);
    GIVES(int, -2147483647 - 1, /, 7, -306783378);
    GIVES(int, -2147483647 - 1, %, 1024, 0);
    GIVES(int, -9, >>, 1, -5);
    GIVES(int, 9, <<, 27, 1207959552);
    GIVES(int, -1, <, 0, 1);
    GIVES(int, 3, <=, 3, 1);
    GIVES(int, 3, >, 3, 0);
    GIVES(int, -4, >=, 3, 0);
    GIVES(int, 12, &, -8, 8);
    GIVES(int, 12, |, 3, 15);
    GIVES(int, 12, ^, -1, -13);
    GIVES(int, 2, &&, 4, 1);
    GIVES(int, 0, ||, 0, 0);

    GIVES(unsigned, 0, -, 1, 4294967295u);
    GIVES(unsigned, 0x80000001, *, 2, 2);
    GIVES(unsigned, 0xffffffff, /, 7, 613566756);
    GIVES(unsigned, 0xffffffff, %, 10, 5);
    GIVES(unsigned, 0xffffffff, /, 0x80000001, 1);
    GIVES(unsigned, 0x80000000, >>, 31, 1);
    GIVES(unsigned, 0x80000000, >, 1, 1);

    GIVES(long long, 1, +, 0x7fffffff, 0x80000000ll);
    GIVES(long long, 1, -, -0x80000000ll, 0x80000001ll);
    GIVES(long long, 0x100000001, *, 0x10001, 0x1000100010001);
    GIVES(long long, -0x123456789a, /, 1000, -78187493);
    GIVES(long long, -0x123456789a, %, 0x100000000, -0x3456789all);
    GIVES(long long, -1, &, 0xffffffff, 0xffffffff);
    GIVES(long long, 0x100000000, &, 0x180000000, 0x100000000);
    GIVES(long long, 1, <<, 40, 0x10000000000);
    GIVES(long long, 0x100000000, ==, 0, 0);
    GIVES(long long, 0x100000000, &&, 0x200000000, 1);
    GIVES(unsigned long long, -1, /, 7, 2635249153387078802u);
    GIVES(unsigned long long, -1, %, 1000000007, 582344007);
    GIVES(unsigned long long, -1, >>, 63, 1);
    GIVES(unsigned long long, 1, <, -1, 1);

    GIVES(unsigned char, 200, +, 100, 300);
    GIVES(unsigned char, 1, -, 2, -1);
    GIVES(unsigned char, 255, <<, 8, 65280);
    GIVES(signed char, -128, /, -1, 128);
    GIVES(signed char, -128, >>, 7, -1);
    GIVES(short, -300, *, 300, -90000);
    GIVES(unsigned short, 65535, >, 0, 1);
    return 0;
}
