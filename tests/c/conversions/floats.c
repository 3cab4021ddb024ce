/* Between integers and floats, and among floats, when folded and when run. */
#include "../check.h"

#define CONVERTS(From, value, To, result)                        \
    do {                                                         \
        static const To folded = (To)(From)(value);              \
        From x = value;                                          \
        volatile From stored = x;                                \
        CHECK(folded == (result));                               \
        CHECK((To)x == (result) && (To)stored == (result));      \
    } while (0)

#define WITH_INTEGERS(F)                                             \
    CONVERTS(F, -2.75, int, -2);                                     \
    CONVERTS(F, -0.75, unsigned, 0);                                 \
    CONVERTS(F, 200.5, unsigned char, 200);                          \
    CONVERTS(F, -100.5, signed char, -100);                          \
    CONVERTS(F, 65535.5, unsigned short, 65535);                     \
    CONVERTS(F, 0x1.8p31, unsigned, 0xc0000000);                     \
    CONVERTS(F, -0x1p63, long long, -0x7fffffffffffffff - 1);        \
    CONVERTS(F, 0x1p62, unsigned long long, 0x4000000000000000);     \
    CONVERTS(F, 0x1.8p63, unsigned long long, 0xc000000000000000);   \
    CONVERTS(F, 0.25, _Bool, 1);                                     \
    CONVERTS(F, -0.0, _Bool, 0);                                     \
    CONVERTS(_Bool, 1, F, 1.0);                                      \
    CONVERTS(signed char, -3, F, -3.0);                              \
    CONVERTS(unsigned short, 65535, F, 65535.0);                     \
    CONVERTS(unsigned, 0xff000000, F, 0x1.fep31);                    \
    CONVERTS(long long, -0x10000000000, F, -0x1p40);                 \
    CONVERTS(unsigned long long, 0xff00000000000000, F, 0x1.fep63)

int main(void) {
    WITH_INTEGERS(float);
    WITH_INTEGERS(double);
    WITH_INTEGERS(long double);
    WITH_INTEGERS(_Float128);

    CONVERTS(int, 16777217, float, 0x1p24f);
    CONVERTS(int, 16777219, float, 0x1.000004p24f);
    /* Rounding twice, or dropping the lowest bit, gives the neighbour. */
    CONVERTS(long long, 0x4000004000000001, float, 0x1.000002p62f);
    CONVERTS(unsigned long long, 0x8000008000000001, float, 0x1.000002p63f);
    CONVERTS(unsigned long long, 0x8000000000000401, double, 0x1.0000000000001p63);
    CONVERTS(long double, 0x1.000001000000001p0L, float, 0x1.000002p0f);
    CONVERTS(unsigned long long, 0xffffffffffffffff, long double, 18446744073709551615.0L);
    CONVERTS(long double, 18446744073709551615.0L, unsigned long long, 0xffffffffffffffff);

    CONVERTS(double, 0.1, float, 0.1f);
    CONVERTS(float, 0.1f, double, 0x1.99999ap-4);
    CONVERTS(long double, 0.1L, double, 0.1);
    CONVERTS(float, 0x1p-149f, long double, 0x1p-149L);
    CONVERTS(double, 1e-300, float, 0);
    return 0;
}
