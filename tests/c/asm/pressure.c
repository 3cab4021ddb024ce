/* Assembly that takes every register leaves the code around it intact. */
#include "../check.h"

static long clobber_all(long a, long b, long c, long d, long e, long f) {
    long total = 0;
    for (long i = 0; i < 10; i++) {
        total += a * i + ({
            __asm__ volatile("mov $-1, %%rax; mov %%rax, %%rbx; mov %%rax, %%rcx; mov %%rax, %%rdx\n"
                             "mov %%rax, %%rsi; mov %%rax, %%rdi; mov %%rax, %%r8; mov %%rax, %%r9\n"
                             "mov %%rax, %%r10; mov %%rax, %%r11; mov %%rax, %%r12; mov %%rax, %%r13\n"
                             "mov %%rax, %%r14; mov %%rax, %%r15"
                             ::: "rax", "ebx", "cx", "dl", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12",
                                 "r13", "r14", "r15");
            b + c;
        });
        total += d + e + f;
    }
    return total;
}

static long rotate_fixed(long a, long b, long c, long d, long e, long f) {
    for (int i = 0; i < 7; i++)
        __asm__("" : "=a"(a), "=b"(b), "=c"(c), "=d"(d), "=S"(e), "=D"(f)
                : "a"(b), "b"(c), "c"(d), "d"(e), "S"(f), "D"(a));
    return ((((a * 10 + b) * 10 + c) * 10 + d) * 10 + e) * 10 + f;
}

static long fourteen(long x) {
    long a = x, b = x + 1, c = x + 2, d = x + 3, e = x + 4, f = x + 5, g = x + 6;
    long h = x + 7, i = x + 8, j = x + 9, k = x + 10, l = x + 11, m = x + 12, n = x + 13;
    __asm__("add %13, %0; neg %1; xchg %2, %12; shl %7"
            : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f), "+r"(g), "+r"(h), "+r"(i),
              "+r"(j), "+r"(k), "+r"(l), "+r"(m), "+r"(n));
    return a + b + 100 * c + d + e + f + g + h + i + j + k + l + m + n + x;
}

static long shared_and_spilled(long x) {
    long low, high;
    __asm__("add %2, %12; add %13, %12; add %16, %12; mov %0, %1"
            : "=a"(low), "=r"(high)
            : "r"(x), "r"(x + 1), "r"(x + 2), "r"(x + 3), "r"(x + 4), "r"(x + 5), "r"(x + 6),
              "r"(x + 7), "r"(x + 8), "r"(x + 9), "a"(x + 10), "r"(x + 11), "rm"(x + 12),
              "rm"(x + 13), "rm"(x + 14));
    return high;
}

int main(void) {
    volatile long kept = 3;
    long total = 0;
    for (long i = 0; i < kept; i++) {
        CHECK(clobber_all(1, 2, 3, 4, 5, 6) == 245);
        CHECK(rotate_fixed(1, 2, 3, 4, 5, 6) == 234561);
        CHECK(fourteen(0) == 1297);
        CHECK(shared_and_spilled(100) == 435);
        total += i;
    }
    CHECK(total == 3);
    return 0;
}
