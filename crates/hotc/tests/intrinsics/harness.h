/* Seeded inputs for the generated calls, and a hash of their results. */
#include <stdio.h>
#include <string.h>
#include <x86intrin.h>

typedef unsigned long long u64;

typedef union {
    unsigned char bytes[32];
    int ints[8];
    long long longs[4];
    float floats[8];
    double doubles[4];
} __attribute__((aligned(32))) Input;

/* An argument comes from the array for its kind, at its position. */
enum { POSITIONS = 4, ROUNDS = 48 };
static Input bits[POSITIONS], floats[POSITIONS], doubles[POSITIONS], indices32, indices64;
static Input memory[16];
static u64 state, hash;

static u64 next(void) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    return state >> 32 | (state * 0x9E3779B97F4A7C15u & 0xFFFFFFFF00000000u);
}

/* There is one NaN, as which of two comes out depends on the order that a compiler chooses. */
static double number(int with_nan) {
    static const double edges[] = {0.0, -0.0, 0.5, -1.5, 2.5, 1, 3e9, -1e19, 1e-40, 1e300, -1e300};
    if (next() % 2) return (int)next() / 65536.0;
    if (with_nan && next() % 8 == 0) return -__builtin_nan("");
    return edges[next() % (sizeof edges / sizeof *edges)];
}

static void fill(int with_nan) {
    static const unsigned char edges[] = {0, 0, 1, 0x7F, 0x80, 0xFF, 0xFF, 'a'};
    for (int position = 0; position < POSITIONS; position++) {
        Input *input = &bits[position];
        int style = next() % 6;
        for (int i = 0; i < 4; i++) input->longs[i] = style == 0 ? next() % 70 : next();
        for (int i = 0; i < 8 && style == 1; i++) input->ints[i] = (int)(next() % 54) - 18;
        for (int i = 0; i < 32 && style == 2; i++) input->bytes[i] = edges[next() % 8];
        if (style == 3 && position > 0) {
            *input = input[-1];
            input->bytes[next() % 32] ^= 1;
        }
        for (int i = 0; i < 8; i++) floats[position].floats[i] = number(with_nan);
        for (int i = 0; i < 4; i++) doubles[position].doubles[i] = number(with_nan);
    }
    for (int i = 0; i < 8; i++) indices32.ints[i] = (int)(next() % 32) - 16;
    for (int i = 0; i < 4; i++) indices64.longs[i] = (int)(next() % 32) - 16;
}

static void record(const void *value, size_t size) {
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)value)[i]) * 1099511628211u;
}

static void run(FILE *out, const char *name, void (*calls)(void), int with_nan, int uses_memory) {
    state = hash = 1;
    for (int round = 0; round < ROUNDS; round++) {
        fill(with_nan);
        for (int i = 0; i < 64 && uses_memory; i++) memory[i / 4].longs[i % 4] = next();
        calls();
        if (uses_memory) record(memory, sizeof memory);
    }
    fprintf(out, "%s %016llx\n", name, hash);
}
