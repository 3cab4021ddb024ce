#include <tgmath.h>
#include "../check.h"
#include "../has_type.h"

int main(void) {
    float f = 4;
    double complex z = -4;
    CHECK(HAS_TYPE(sqrt(f), float) && HAS_TYPE(sqrt(4), double) && HAS_TYPE(sqrt(4.0L), long double));
    CHECK(HAS_TYPE(pow(f, f), float) && HAS_TYPE(pow(f, 2), double) && HAS_TYPE(pow(f, z), double complex));
    CHECK(HAS_TYPE(fabs(z), double) && HAS_TYPE(lround(f), long) && HAS_TYPE(ldexp(f, 1), float));
    CHECK(sqrt(f) == 2 && sqrt(z) == 2 * I && fabs(z) == 4 && fmax(f, 5) == 5 && fma(f, f, 1) == 17);
    return 0;
}
