#include "lanes.h"

#define TEST(name, T, size) \
    static void name(void) { \
        VECTOR(T, size); \
        typedef int Ints __attribute__((vector_size(N * sizeof(int)))); \
        typedef double Doubles __attribute__((vector_size(N * sizeof(double)))); \
        V a, b; \
        __typeof__(a == b) order; \
        for (int i = 0; i < N; i++) a[i] = next() & 63, b[i] = 64 + i / 2, order[i] = next(); \
        LANES(__builtin_shuffle(a, order), a[order[i] & (N - 1)]); \
        LANES(__builtin_shuffle(a, b, order), (order[i] & N ? b : a)[order[i] & (N - 1)]); \
        LANES(__builtin_convertvector(a, Ints), a[i]); \
        LANES(__builtin_convertvector(__builtin_convertvector(a, Doubles) + 1, V), a[i] + 1); \
        LANES((V)(__typeof__(order))a, a[i]); \
        LANES(((V){7}), i == 0 ? 7 : 0); \
    }
EACH_INTEGER(TEST)
EACH_FLOAT(TEST)

typedef int Int2 __attribute__((vector_size(8)));
typedef int Int4 __attribute__((vector_size(16)));
typedef int Int8 __attribute__((vector_size(32)));

int main(void) {
    EACH_INTEGER(CALL)
    EACH_FLOAT(CALL)

    Int4 a = {0, 1, 2, 3}, b = {4, 5, 6, 7};
    Int2 narrow = __builtin_shufflevector(a, b, 7, 1);
    CHECK(narrow[0] == 7 && narrow[1] == 1);
    CHECK((long)narrow == 0x100000007);
    Int8 wide = __builtin_shufflevector(a, b, 7, 6, 5, 4, 3, 2, 1, 0);
    for (int i = 0; i < 8; i++) CHECK(wide[i] == 7 - i);
    return 0;
}
