#include <stdalign.h>
#include <stddef.h>
#include <stdint.h>
#include "../check.h"

static int is_aligned(const void *volatile p, int to) { return (uintptr_t)p % to == 0; }

static char before;
alignas(4096) static char page[3];
alignas(64) char line = 1;
struct spaced { char c; alignas(32) char far; };

/* Arguments on the stack and variable-length arrays must survive an over-aligned frame. */
static int framed(int n, int b, int c, int d, int e, int f, int g, int h) {
    char variable[n];
    alignas(128) char local[5] = {1};
    struct spaced spaced = {2, 3};
    variable[n - 1] = 4;
    CHECK(is_aligned(local, 128) && is_aligned(&spaced, 32));
    return (n > 1 ? framed(n - 1, b, c, d, e, f, g, h) : 0) + local[0] + spaced.far + variable[n - 1] + g + h;
}

__attribute__((aligned(4096))) static int on_page(void) { return 1; }
static int unaligned(void) { return 2; }
int on_line(void) __attribute__((aligned(256)));
int on_line(void) { return 3; }

int main(void) {
    int (*volatile functions[])(void) = {on_page, unaligned, on_line};
    CHECK(is_aligned(functions[0], 4096) && is_aligned(functions[2], 256));
    CHECK(functions[0]() == 1 && functions[1]() == 2 && functions[2]() == 3);
    alignas(double) alignas(2) char like_double;
    alignas(0) int plain;
    CHECK(alignof(char) == 1 && alignof(short[3]) == 2 && alignof(long double) == 16 && alignof(max_align_t) == 16);
    CHECK(!before && is_aligned(page, 4096) && is_aligned(&line, 64));
    CHECK(is_aligned(&like_double, 8) && is_aligned(&plain, 4));
    CHECK(offsetof(struct spaced, far) == 32 && sizeof(struct spaced) == 64 && alignof(struct spaced) == 32);
    CHECK(framed(3, 0, 0, 0, 0, 0, 10, 100) == 354);
    return 0;
}
