/* More values are alive than there are registers, across calls, divisions and shifts. */
#include "../check.h"

static long same(long n) { return n; }
static double same_real(double x) { return x; }

#define NEST4(v, i, rest) (v[i] * 3 - (v[i + 1] * 3 - (v[i + 2] * 3 - (v[i + 3] * 3 - (rest)))))
#define NEST20(v, rest) NEST4(v, 0, NEST4(v, 4, NEST4(v, 8, NEST4(v, 12, NEST4(v, 16, rest)))))

int main(void) {
    long n[20];
    double x[20];
    for (int i = 0; i < 20; i++) x[i] = n[i] = i * i;
    CHECK(NEST20(n, n[9] / n[2] << n[1]) == -530);
    CHECK(NEST20(n, same(7)) == -563);
    CHECK(NEST20(x, same_real(0.5)) == -569.5);
    CHECK(NEST20(n, n[0] ? 0 : NEST20(x, n[1] && same(1))) == -1139);

    long a = 1, b = 2, c = 3, d = 4, e = 5, f = 6, g = 7, h = 8, i = 9, j = 10, k = 11, l = 12, m = 13, o = 14, p = 15, q = 16;
    double r = 1, s = 2, t = 3;
    for (int round = 0; round < 17; round++) {
        long first = same(a);
        a = b, b = c, c = d, d = e, e = f, f = g, g = h, h = i, i = j, j = k, k = l, l = m, m = o, o = p, p = q, q = first;
        double old = same_real(r);
        r = s, s = t, t = old;
    }
    CHECK(a == 2 && d == 5 && h == 9 && l == 13 && p == 16 && q == 1);
    CHECK(r == 3 && s == 1 && t == 2);
    return 0;
}
