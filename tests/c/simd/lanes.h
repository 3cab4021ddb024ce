/* Runs a test macro for each vector size and lane type, and compares vectors with scalars. */
#include "../check.h"

#define EACH_SIZE(test, name, T) test(name##_8, T, 8) test(name##_16, T, 16) \
    test(name##_32, T, 32) test(name##_64, T, 64)
#define EACH_INTEGER(test) \
    EACH_SIZE(test, i8, signed char) EACH_SIZE(test, u8, unsigned char) \
    EACH_SIZE(test, i16, short) EACH_SIZE(test, u16, unsigned short) \
    EACH_SIZE(test, i32, int) EACH_SIZE(test, u32, unsigned) \
    EACH_SIZE(test, i64, long) EACH_SIZE(test, u64, unsigned long)
#define EACH_FLOAT(test) EACH_SIZE(test, f32, float) EACH_SIZE(test, f64, double)
#define CALL(name, T, size) name();

/* Declares the type V, and its lane count N. */
#define VECTOR(T, size) \
    typedef T V __attribute__((vector_size(size))); \
    enum { N = size / sizeof(T) }

/* Lane i of `vector` is `scalar`, converted to the lane's type. */
#define LANES(vector, scalar) \
    do { \
        __typeof__(vector) result = vector; \
        for (int i = 0; i < N; i++) CHECK(result[i] == (__typeof__(result[0]))(scalar)); \
    } while (0)
#define BINARY(op) LANES(a op b, a[i] op b[i])
#define COMPARISON(op) LANES(a op b, -(a[i] op b[i]))
#define COMPARISONS() \
    COMPARISON(==); COMPARISON(!=); COMPARISON(<); COMPARISON(<=); COMPARISON(>); COMPARISON(>=)

static inline long next(void) {
    static unsigned long state;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state ^ state >> 31;
}
