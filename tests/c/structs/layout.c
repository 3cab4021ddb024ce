#include <stddef.h>
#include "../check.h"

struct padded { char a; int b; short c; double d; char e; };
struct nested { char a; struct { char b; short c; } inner; char d[3]; };
union mixed { char bytes[9]; int n; };
struct anonymous { char a; union { short b; struct { char c; int d; }; }; };
struct flexible { short n; long long items[]; };
struct empty {};

#pragma pack(push, 2)
struct two { char a; int b; char c; double d; };
#pragma pack(1)
struct one { char a; struct padded whole; };
#pragma pack(pop)
struct restored { char a; int b; };

int main(void) {
    CHECK(offsetof(struct padded, b) == 4 && offsetof(struct padded, d) == 16 && sizeof(struct padded) == 32);
    CHECK(offsetof(struct nested, inner.c) == 4 && offsetof(struct nested, d[2]) == 8 && sizeof(struct nested) == 10);
    CHECK(sizeof(union mixed) == 12 && _Alignof(union mixed) == 4);
    CHECK(offsetof(struct anonymous, b) == 4 && offsetof(struct anonymous, d) == 8);
    CHECK(sizeof(struct flexible) == 8 && offsetof(struct flexible, items) == 8);
    CHECK(sizeof(struct empty) == 0 && sizeof(struct empty[4]) == 0 && _Alignof(struct empty) == 1);
    CHECK(offsetof(struct two, b) == 2 && sizeof(struct two) == 16 && _Alignof(struct two) == 2);
    CHECK(sizeof(struct one) == 33 && sizeof(struct restored) == 8);
    return 0;
}
