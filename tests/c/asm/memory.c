/* Operands in memory and at addresses: atomics, string instructions, globals and functions. */
#include <stdio.h>
#include <string.h>
#include "../check.h"

static int counter = 40;
static long table[4] = {1, 2, 3, 4};
static _Thread_local int own = 7;

static _Bool exchange_if(long *place, long expected, long desired) {
    _Bool done;
    __asm__ volatile("lock; cmpxchgq %3, %1; sete %0"
                     : "=q"(done), "+m"(*place), "+a"(expected) : "r"(desired) : "memory", "cc");
    return done;
}

static void copy(void *to, const void *from, unsigned long size) {
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

static unsigned long length(const char *text) {
    unsigned long count;
    __asm__("repne scasb" : "=c"(count), "+D"(text) : "m"(*(const char(*)[])text), "0"(-1ul), "a"(0));
    return -2 - count;
}

static int seven(void) { return 7; }

int main(void) {
    long value = 1;
    CHECK(exchange_if(&value, 1, 2) && !exchange_if(&value, 1, 3) && value == 2);

    char buffer[16] = "";
    copy(buffer, "assembly", 9);
    CHECK(strcmp(buffer, "assembly") == 0 && length(buffer) == 8);

    int old = 2;
    __asm__ volatile("lock xaddl %0, %1" : "+r"(old), "+m"(counter));
    CHECK(old == 40 && counter == 42);
    __asm__("addl $0x1000, %0" : "+m"(counter));
    CHECK(counter == 0x102a);
    __asm__("incl %0" : "+m"(own));
    CHECK(own == 8);

    __asm__("mov %1, %0; add %H1, %0" : "=&r"(value) : "o"(*(long(*)[2])&table[2]));
    CHECK(value == 7);
    _Alignas(64) struct { long low, high; } pair = {5, 6};
    __asm__("mov %H1, %0" : "=r"(value) : "o"(pair));
    CHECK(value == 6);
    __asm__("mov %a1, %0" : "=r"(value) : "p"(&pair.high) : "memory");
    CHECK(value == 6);
    __asm__("mov %a1, %0" : "=r"(value) : "p"(&table[1]) : "memory");
    CHECK(value == 2);

    FILE *stream;
    __asm__("mov %1, %0" : "=r"(stream) : "m"(stdout));
    CHECK(stream == stdout);

    int (*function)(void);
    __asm__("lea %P1(%%rip), %0" : "=r"(function) : "X"(seven));
    CHECK(function() == 7);
    __asm__ volatile("sub $128, %%rsp; call %P1; add $128, %%rsp" : "=a"(old) : "X"(seven)
                     : "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "memory");
    CHECK(old == 7);

    __asm__("jmp 2f; 1: .long 10, 20, 30; 2: lea 1b(%%rip), %q0; mov (%q0,%1,4), %0" : "=&r"(old) : "r"(2l));
    CHECK(old == 30);

    __asm__ volatile("" : : : "memory");
    __asm__ volatile("" : : "g"(buffer), "X"(value), "X"(1.5) : "memory");
    return 0;
}
