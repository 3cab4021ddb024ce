/* Operands in general registers: fixed ones, pairs, matches, modifiers and immediates. */
#include "../check.h"

typedef unsigned long u64;

static u64 multiply_high(u64 a, u64 b) {
    u64 low, high;
    __asm__("mulq %3" : "=a"(low), "=d"(high) : "%0"(a), "rm"(b) : "cc");
    return high;
}

static u64 divide(u64 high, u64 low, u64 by, u64 *rest) {
    u64 quotient;
    __asm__("div{q %[by]| %[by]}" : "=a"(quotient), "=d"(*rest) : "0"(low), "1"(high), [by] "r"(by));
    return quotient;
}

static unsigned __int128 multiply_wide(u64 a, u64 b) {
    unsigned __int128 product;
    __asm__("mulq %2" : "=A"(product) : "a"(a), "r"(b));
    return product;
}

static unsigned short swap16(unsigned short x) {
    __asm__("xchgb %b0,%h0" : "=Q"(x) : "0"(x));
    return x;
}

static unsigned rotate(unsigned x, int count) {
    __asm__("roll %b1, %0" : "+g"(x) : "cI"(count));
    return x;
}

static int add_early(int a, int b) {
    int sum;
    __asm__("mov %1, %0; add %2, %0" : "=&r"(sum) : "r"(a), "r"(b));
    return sum;
}

static long swapped_difference(long a, long b) {
    __asm__("" : "=r"(a), "=r"(b) : "1"(a), "0"(b));
    return a - b;
}

static int is_below(unsigned a, unsigned b, _Bool *is_equal) {
    int below;
    __asm__("cmp %3, %2" : "=@ccb"(below), "=@ccz"(*is_equal) : "r"(a), "r"(b));
    return below;
}

int main(void) {
    u64 rest;
    CHECK(multiply_high(1ul << 63, 6) == 3);
    CHECK(divide(1, 5, 4, &rest) == (1ul << 62) + 1 && rest == 1);
    CHECK(multiply_wide(-1ul, 16) == (unsigned __int128)-1ul * 16);
    CHECK(swap16(0x12f4) == 0xf412);
    CHECK(rotate(0x80000001, 4) == 0x18);
    CHECK(add_early(2, 40) == 42);
    CHECK(swapped_difference(1, 10) == 9);

    _Bool is_equal;
    CHECK(is_below(1, 2, &is_equal) == 1 && !is_equal);
    CHECK(is_below(2, 2, &is_equal) == 0 && is_equal);

    signed char byte;
    unsigned short half;
    int word;
    __asm__("movl $0x123480ff, %k0; movq $-2, %q1" : "=q"(byte), "=r"(half));
    CHECK(byte == -1 && half == 0xfffe);
    __asm__("movq $-1, %q0" : "=r"(word));
    CHECK((u64)(unsigned)word == 0xffffffff);
    __asm__("inc%z0 %0; inc%z1 %1" : "+r"(byte), "+r"(half));
    CHECK(byte == 0 && half == 0xffff);

    __asm__("mov %1, %0; add $%c2 * 2, %0; add $%n3, %0" : "=r"(word) : "i"(100), "n"(3 + 4), "K"(-5));
    CHECK(word == 119);
    __asm__("mov %1, %0" : "=r"(rest) : "n"(0x123456789abcdef0));
    CHECK(rest == 0x123456789abcdef0);
    __asm__("addl %1, %0" : "+m,r"(word) : "ir,m"(word));
    CHECK(word == 238);
    __asm__("lea 1(%[in]), %[out]" : [out] "=r"(rest) : [in] "[out]"(41ul));
    CHECK(rest == 42);

    float real;
    __asm__("btc $31, %0" : "=r"(real) : "0"(1.5f));
    CHECK(real == -1.5f);

    __asm__("xor %0, %0\n.rept 5\ninc %0 # count\n.endr\n.p2align 4\n.byte 0x90" : "=r"(word));
    CHECK(word == 5);
    __asm__("xor %0, %0; again%=: add %1, %0; dec %1; jnz again%=" : "=&r"(word), "+r"((int){4}));
    CHECK(word == 10);
    __asm__("nop; xchg %ax, %ax");
    return 0;
}
