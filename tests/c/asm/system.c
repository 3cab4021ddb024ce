/* What system headers and small runtimes do: ask the processor, and call the kernel. */
#include <sys/mman.h>
#include <sys/syscall.h>
#include <pthread.h>
#include <unistd.h>
#include <sys/io.h>
#include "../check.h"

static long kernel(long number, long a, long b, long c, long d, long e, long f) {
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    __asm__ volatile("syscall" : "+a"(number) : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

static unsigned long ticks(void) {
    unsigned low, high;
    __asm__ volatile("lfence\n\trdtsc" : "=a"(low), "=d"(high));
    return (unsigned long)high << 32 | low;
}

/* Port instructions need privileges, so these are only compiled. */
int use_ports(unsigned short port, void *buffer) {
    outb(1, 0x80);
    outl_p(2, port);
    insw(port, buffer, 4);
    outsb(port, buffer, 4);
    return inb(port) + inw_p(0x60);
}

int main(int count, char **arguments) {
    unsigned a, b, c, d;
    __asm__("cpuid" : "=a"(a), "=b"(b), "=c"(c), "=d"(d) : "0"(1), "2"(0));
    CHECK(d >> 26 & 1);
    unsigned first = a;
    __asm__("xchgq %%rbx, %q1; cpuid; xchgq %%rbx, %q1" : "=a"(a), "=&r"(b), "=c"(c), "=d"(d) : "0"(1));
    CHECK(a == first);
    CHECK(ticks() != 0);

    CHECK(kernel(SYS_getpid, 0, 0, 0, 0, 0, 0) == getpid());
    char *page = (char *)kernel(SYS_mmap, 0, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK((long)page > 0 && page[4095] == 0 && munmap(page, 4096) == 0);

    pthread_t self;
    __asm__("mov %%fs:%c1, %0" : "=r"(self) : "i"(16));
    CHECK(self == pthread_self());

    __asm__ volatile("pause\n");
    __asm__ volatile("rep; nop" ::: "memory");
    if (count > 100 && arguments) __asm__ volatile("int $3\n\t");
    return 0;
}
