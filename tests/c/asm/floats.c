/* Operands in vector registers and on the x87's stack. */
#include "../check.h"

typedef float floats __attribute__((vector_size(16)));
typedef int ints __attribute__((vector_size(16)));

static long double scale(long double x, long double power) {
    __asm__("fscale" : "+t"(x) : "u"(power));
    return x;
}

static double times_log2(double factor, double x) {
    double result;
    __asm__("fyl2x" : "=t"(result) : "0"(x), "u"(factor) : "st(1)");
    return result;
}

static long rounded(float x) {
    long result;
    __asm__("fistpll %0" : "=m"(result) : "t"(x) : "st");
    return result;
}

static long double sum(long double a, long double b, float c) {
    __asm__("fadd %2, %0; fadd %3, %0" : "=&t"(a) : "0"(a), "f"(b), "f"(c));
    return a;
}

int main(void) {
    /* More turns than the stack has registers, so that any imbalance shows. */
    for (int turn = 0; turn < 20; turn++) {
        CHECK(scale(3, 4) == 48);
        CHECK(times_log2(3, 16) == 12);
        CHECK(rounded(2.5f) == 2 && rounded(-3.75f) == -4);
        CHECK(sum(1, 2, turn) == 3 + turn);
        long double significand, exponent;
        __asm__("fxtract" : "=t"(significand), "=u"(exponent) : "0"(12.0L));
        CHECK(significand == 1.5 && exponent == 3);
    }
    unsigned short control;
    __asm__("fnstcw %0" : "=m"(control));
    CHECK((control & 0xf3f) == 0x33f);

    double root, kept = 0.25;
    __asm__("sqrtsd %1, %0" : "=x"(root) : "xm"(81.0));
    CHECK(root == 9);
    int signs;
    floats vector = {1, -2, 3, -4};
    __asm__("mulps %2, %1; movmskps %1, %0" : "=r"(signs), "+x"(vector) : "v"((floats){2, 2, -2, 2}));
    CHECK(signs == 14 && vector[0] == 2 && vector[3] == -8);
    ints lanes = {1, 2, 3, 4};
    __asm__("pshufd %2, %1, %0" : "=x"(lanes) : "x"(lanes), "i"(0x1b));
    CHECK(lanes[0] == 4 && lanes[3] == 1);
    __asm__("paddd %%xmm0, %0" : "+x"(lanes) : "Yz"(lanes));
    CHECK(lanes[0] == 8);
    __asm__("pslld $1, %x0" : "+x"(signs));
    CHECK(signs == 28);

    for (int turn = 0; turn < 4; turn++) {
        kept += root;
        __asm__ volatile("pcmpeqd %%xmm0, %%xmm0; pcmpeqd %%xmm1, %%xmm1; pcmpeqd %%xmm7, %%xmm7\n"
                         "pcmpeqd %%xmm8, %%xmm8; pcmpeqd %%xmm14, %%xmm14; pcmpeqd %%xmm15, %%xmm15"
                         ::: "xmm0", "xmm1", "xmm7", "%xmm8", "xmm14", "xmm15");
    }
    CHECK(kept == 36.25);
    return 0;
}
