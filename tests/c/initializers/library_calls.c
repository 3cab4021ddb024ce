#include <math.h>

#include "../check.h"

static const double root = sqrt(2.0), cube = pow(2, 3), tenth = pow(10, -1), rest = fmod(7.5, 2);
static const float below = floorf(-1.5f), nearest = roundf(2.5f), least = fminf(1, 2);
static const int above = ceill(1.25L) + trunc(-1.75);

int main(void) {
    volatile double two = 2;
    CHECK(root == sqrt(two) && cube == 8 && tenth == 0.1 && rest == 1.5);
    CHECK(below == -2 && nearest == 3 && least == 1 && above == 1);
    return 0;
}
