#include "../check.h"

typedef union { int bits; float real; } Word __attribute__((transparent_union));

__attribute__((noinline)) static int bits_of(Word word) { return word.bits; }

int main(void) {
    CHECK(bits_of(7) == 7 && bits_of(1.0f) == 0x3f800000);
    return 0;
}
