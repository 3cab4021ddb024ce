#include "../check.h"
#include "../has_type.h"

#define CONVERTS(From, value, To, result)                        \
    do {                                                         \
        static const To folded = (To)(From)(value);              \
        From x = (From)(value);                                  \
        volatile From stored = x;                                \
        CHECK(folded == (result));                               \
        CHECK((To)x == (result) && (To)stored == (result));      \
        CHECK((long long)(To)x == (long long)(result));          \
    } while (0)

int main(void) {
    CONVERTS(int, 0x1280, signed char, -128);
    CONVERTS(int, -1, unsigned char, 255);
    CONVERTS(int, 0x18000, short, -32768);
    CONVERTS(int, -1, unsigned, 4294967295u);
    CONVERTS(int, -1, unsigned long long, 18446744073709551615u);
    CONVERTS(unsigned, -1, long long, 4294967295);
    CONVERTS(unsigned, -1, int, -1);
    CONVERTS(signed char, -1, unsigned short, 65535);
    CONVERTS(signed char, -1, unsigned, 4294967295u);
    CONVERTS(signed char, -1, unsigned char, 255);
    CONVERTS(unsigned char, 255, signed char, -1);
    CONVERTS(unsigned short, 65535, long long, 65535);
    CONVERTS(short, -2, long long, -2);
    CONVERTS(long long, 0x180000000, int, -2147483647 - 1);
    CONVERTS(long long, -0x100000000 + 5, unsigned, 5);
    CONVERTS(long long, 0x100000000, _Bool, 1);
    CONVERTS(int, 256, _Bool, 1);

    unsigned char byte = 1;
    unsigned short half = 1;
    long long high = 0x100000000;
    CHECK(HAS_TYPE(byte + byte, int) && HAS_TYPE(-half, int) && HAS_TYPE(~(_Bool)0, int));
    CHECK(~byte == -2 && -half < 0);
    CHECK(HAS_TYPE(1 + 1u, unsigned) && HAS_TYPE(1u + 1l, long) && HAS_TYPE(1ul + 1ll, unsigned long long));
    CHECK(HAS_TYPE(byte << 1ull, int) && HAS_TYPE(1ll < 2, int) && HAS_TYPE(!1.0, int));
    CHECK(-1 > 1u && -1ll < 1u);
    CHECK(!(int)high && !(char)(byte + 255) && "ab"[(int)(high + 1)] == 'b' && "ab"[(unsigned)(high + 1)] == 'b');
    return 0;
}
