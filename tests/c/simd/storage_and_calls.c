#include "lanes.h"

/* Ten vectors are more than the argument registers hold, and all stay alive across a call. */
#define TEST(name, T, size) \
    typedef T name##_vector __attribute__((vector_size(size))); \
    static name##_vector name##_global = {1}; \
    __attribute__((noinline)) static name##_vector name##_pick(int depth, name##_vector a, \
        name##_vector b, name##_vector c, name##_vector d, name##_vector e, name##_vector f, \
        name##_vector g, name##_vector h, name##_vector i, name##_vector j) { \
        return depth ? name##_pick(depth - 1, b, c, d, e, f, g, h, i, j, a) + j - a : j; \
    } \
    static void name(void) { \
        VECTOR(T, size); \
        typedef V Unaligned __attribute__((aligned(1), may_alias)); \
        V a; \
        for (int i = 0; i < N; i++) a[i] = i; \
        LANES(name##_pick(2, a, a + 1, a, a, a, a, a, a, a + 5, a + 9), i + 9); \
        LANES(name##_global + a, i + (i == 0)); \
        char bytes[size + 1]; \
        *(Unaligned *)(bytes + 1) = a; \
        LANES(*(Unaligned *)(bytes + 1) + a, 2 * i); \
        struct { char tag; V vectors[2]; } holder = {1, {a, a + 1}}, copy = holder; \
        LANES(copy.vectors[copy.tag], i + 1); \
        LANES(copy.tag ? a : a + 1, i); \
    }
EACH_INTEGER(TEST)
EACH_FLOAT(TEST)

int main(void) {
    EACH_INTEGER(CALL)
    EACH_FLOAT(CALL)
    return 0;
}
