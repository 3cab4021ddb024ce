#include <stddef.h>
#include <stdint.h>
#include "../check.h"

struct __attribute__((packed)) before { char c; int n; double x; };
struct after { char c; int n; } __attribute__((__packed__));
struct member { char c; int n __attribute__((packed)); short s; };
struct both { char c; int n; } __attribute__((packed, aligned(4)));
struct raised { char c; int n __attribute__((aligned(16))); };
struct not_lowered { char c; int n __attribute__((aligned(1))); };
struct __attribute__((packed)) packed_but_aligned { char c; int n __attribute__((aligned(2))); };
typedef int Loose __attribute__((aligned(1)));
typedef short Strict __attribute__((aligned(8)));
struct by_typedef { char c; Loose n; Strict s; };
struct __attribute__((aligned)) largest { char c; };
enum __attribute__((packed)) tiny { TINY = 200 };
enum signed_short { NEGATIVE = -200 } __attribute__((packed));

static char plain, wide __attribute__((aligned(256)));
__attribute__((aligned(16))) static void function(void) {}

int main(void) {
    struct before list[2] = {{1, 2, 3}, {4, 5, 6}};
    char local __attribute__((aligned(64))), bytes[8] = {0, 1};
    CHECK(sizeof(struct before) == 13 && _Alignof(struct before) == 1 && sizeof(struct after) == 5);
    CHECK(offsetof(struct member, n) == 1 && offsetof(struct member, s) == 6 && _Alignof(struct member) == 2);
    CHECK(offsetof(struct both, n) == 1 && sizeof(struct both) == 8 && sizeof(struct raised) == 32);
    CHECK(offsetof(struct not_lowered, n) == 4 && offsetof(struct packed_but_aligned, n) == 2);
    CHECK(offsetof(struct by_typedef, n) == 1 && offsetof(struct by_typedef, s) == 8 && sizeof(Strict) == 2);
    CHECK(_Alignof(struct largest) == 16 && sizeof(enum tiny) == 1 && sizeof(enum signed_short) == 2);
    CHECK((list[1].n += 2) == 7 && list[1].x * list[0].x == 18 && *(Loose *)(bytes + 1) == 1);
    CHECK(!plain && (uintptr_t)&wide % 256 == 0 && (uintptr_t)&local % 64 == 0 && __alignof__(wide) == 256);
    function();
    return 0;
}
