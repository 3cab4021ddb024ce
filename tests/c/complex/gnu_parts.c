#include "../check.h"
#include "../has_type.h"

int main(void) {
    _Complex double z = 1.0 + 2.0i;
    __complex__ float small = 3.0fi;
    double real = 5, *part = &__imag__ z;
    CHECK(__real__ z == 1 && __imag__ z == 2 && *part == 2 && __real__ small == 0 && HAS_TYPE(__imag__ small, float));
    __real__ z = 7, __imag__ z += 1;
    CHECK(z == 7 + 3.0i && ~z == 7 - 3.0i && __imag__(z * z) == 42);
    CHECK(__real__ real == 5 && __imag__ real == 0 && __builtin_complex(real, 1.0) == 5 + 1.0i);
    CHECK(z++ == 7 + 3.0i && z == 8 + 3.0i);
    return 0;
}
