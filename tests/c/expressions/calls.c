#include "../check.h"

static int twice(int n) { return 2 * n; }
static int negate(int n) { return -n; }
static int (*pick(int which))(int) { return which ? twice : &negate; }
static int depth(int n) { return n ? 1 + depth(n - 1) : 0; }
static signed char narrow(int n) { return n; }
static _Bool truth(double x) { return x; }
static double half(double x) { return x / 2; }
static int spell(int a, int b, int c, int d, int e, int f) { return ((((a * 10 + b) * 10 + c) * 10 + d) * 10 + e) * 10 + f; }
static int rotate(int a, int b, int c, int d, int e, int f) { return spell(b, c, d, e, f, a); }
static int swap(int a, int b, int c, int d, int e, int f) { return spell(b, a, d, c, f, e); }
static double minus(double a, double b) { return a - b; }
static double flipped(double a, double b) { return minus(b, a); }

static double many(char a, double b, short c, float d, int e, double f, long g, double h, int i, double j,
                   int k, double l, signed char m, double n, unsigned short o, float p, long double q, float r) {
    return a + b + c + d + e + f + g + h + i + j + k + l + m * 1e3 + n + o * 1e4 + p + q * 1e5 + r * 1e6;
}

int main(void) {
    int (*table[])(int) = {twice, negate}, (*f)(int) = twice;
    CHECK(f(2) == 4 && (*f)(3) == 6 && (***f)(4) == 8 && (&twice)(5) == 10);
    CHECK(table[1](table[0](3)) == -6 && pick(1)(4) == 8 && pick(0) == negate);
    CHECK((f ? negate : twice)(1) == -1);
    CHECK(depth(5000) == 5000);
    CHECK(narrow(0x1ff) == -1 && truth(0.1) == 1 && half(3) == 1.5 && twice(half(9)) == 8);
    CHECK(rotate(1, 2, 3, 4, 5, 6) == 234561 && swap(1, 2, 3, 4, 5, 6) == 214365 && flipped(1, 3) == 2);
    CHECK(many(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, -2, 1, 3, half(2), 4, twice(2)) == 4428014);
    return 0;
}
