#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "../check.h"

static long double same(long double x) { return x; }
static long double power(long double x, int n) { return n ? x * power(x, n - 1) : 1; }
static const long double third = 1.0L / 3;

int main(void) {
    long double one = 1, v[10] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    char text[40];
    CHECK(one + LDBL_EPSILON > 1 && (double)(one + LDBL_EPSILON) == 1 && third == one / 3);
    CHECK(LDBL_MAX > DBL_MAX && power(2, 2000) == 0x1p2000L);
    CHECK(-v[0] - (-v[1] - (-v[2] - (-v[3] - (-v[4] - (-v[5] - (-v[6] - (-v[7] - (-v[8] - same(v[9]))))))))) == -15);
    /* Results that nobody uses must not pile up on the x87 stack. */
    for (int i = 0; i < 20; i++) same(i), (void)(one * i), (void)(i ? one : same(2)), v[0]++;
    CHECK(same(one) + v[0] == 22);
    CHECK((int)(one * 2.9L) == 2 && lrintl(one * 2.9L) == 3);
    CHECK(sqrtl(one * 16) == 4 && strtold("0.1", NULL) == 0.1L);
    sprintf(text, "%d %.19Lf %.1f", 1, third, 2.0);
    CHECK(strcmp(text, "1 0.3333333333333333333 2.0") == 0);
    return 0;
}
