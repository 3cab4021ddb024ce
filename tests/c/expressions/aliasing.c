/* A store through any pointer is seen through every other, whatever their types. */
#include "../check.h"

static int global;
static int store_both(int *a, int *b) { *a = 1; *b = 2; return *a; }
static int store_as_float(int *a, float *b) { *a = 1; *b = 1; return *a; }
static void bump(void) { global++; }

int main(void) {
    int n = 0, *p = &n;
    CHECK(store_both(&n, &n) == 2 && store_as_float(&n, (float *)&n) == 0x3f800000);
    n = 0, ((char *)&n)[1] = 1;
    CHECK(n == 256);
    n = 3, *p += 1;
    CHECK(n == 4);
    global = 1, bump();
    CHECK(global == 2);

    int late = 0, *seen = 0;
    for (int i = 0; i < 3; i++) {
        late += 1;
        if (seen) *seen += 10;
        seen = &late;
    }
    CHECK(late == 23);
    return 0;
}
