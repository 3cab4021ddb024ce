#include "../check.h"
#include <tgmath.h>

#define IS(type, value) _Generic(value, type: 1, default: 0)

int main(void) {
    CHECK(IS(float, sqrt(4.0f)) && IS(double, sqrt(4)) && IS(long double, pow(2.0f, 2.0L)));
    CHECK(IS(double complex, sqrt(-4.0 + 0 * I)) && IS(float, fabs(I)));
    CHECK(sqrt(4.0f) == 2 && pow(2, 3) == 8 && fabs(3.0 + 4.0 * I) == 5);
    return 0;
}
