/* Assigning, passing and returning a struct of any size moves all its bytes and no others. */
#include <string.h>
#include "../check.h"

#define OF_SIZE(n)                                                                            \
    typedef struct { unsigned char bytes[n]; } Bytes##n;                                      \
    static Bytes##n bumped##n(Bytes##n value) { value.bytes[n - 1]++; return value; }         \
    static void check##n(void) {                                                              \
        struct { char before; Bytes##n value; char after; } fenced = {'<', {{0}}, '>'};       \
        Bytes##n source, zero = {{0}};                                                        \
        for (int i = 0; i < n; i++) source.bytes[i] = i % 100 + 1;                            \
        fenced.value = source;                                                                \
        CHECK(memcmp(&fenced.value, &source, n) == 0);                                        \
        fenced.value = bumped##n(bumped##n(source));                                          \
        CHECK(memcmp(&fenced.value, &source, n - 1) == 0);                                    \
        CHECK(fenced.value.bytes[n - 1] == source.bytes[n - 1] + 2);                          \
        CHECK(fenced.before == '<' && fenced.after == '>' && zero.bytes[n - 1] == 0);         \
    }
#define SIZES(X) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(11) X(12) X(13) X(15) X(16) X(17) X(31) X(33) X(64) X(129) X(5000)
#define RUN(n) check##n();

SIZES(OF_SIZE)

int main(void) {
    SIZES(RUN)
    return 0;
}
