#include "../check.h"
#include "../has_type.h"

typedef int Byte __attribute__((mode(QI)));
typedef unsigned Half __attribute__((__mode__(__HI__)));
typedef long Single __attribute__((mode(SI)));
typedef int Double __attribute__((mode(DI)));
typedef unsigned Tetra __attribute__((mode(TI)));
typedef int Word __attribute__((mode(word)));
typedef float Real __attribute__((mode(DF)));

int main(void) {
    unsigned address __attribute__((mode(pointer))) = 0;
    CHECK(HAS_TYPE((Byte)0, signed char) && HAS_TYPE((Half)0, unsigned short) && HAS_TYPE((Single)0, int));
    CHECK(sizeof(Double) == 8 && HAS_TYPE((Tetra)0, unsigned __int128) && HAS_TYPE((Real)0, double));
    CHECK(sizeof(Word) == sizeof(void *) && sizeof address == sizeof(void *));
    return 0;
}
