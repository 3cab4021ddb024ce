#include "../check.h"
#include "../has_type.h"

#define MAX(a, b) ({ __auto_type left = (a); __typeof__(b) right = (b); left > right ? left : right; })
#define FIND(list, wanted) ({ __label__ done; int at = 0; for (;; at++) if (list[at] == wanted) goto done; done: at; })

struct pair { int a, b; };
static int add(int a, int b) { return a + b; }
static int leaves(int n) { return add(n * 2, ({ if (n < 0) return -1; n; })); }

int main(void) {
    int n = 1, sum = 0, list[] = {5, 6, 7};
    CHECK(MAX(n++, 0) == 1 && n == 2 && MAX(MAX(1, n), MAX(0.5, 1)) == 2);
    CHECK(({ struct pair p = {1, 2}; p; }).b + ({ struct pair q = {3, 4}; q; }).b == 6);
    CHECK(({ int a = 1; a; }) + ({ int b = 20; b; }) == 21 && ({ list; })[1] == 6 && HAS_TYPE(({ list; }), int *));
    CHECK(n * 10 + ({ int total = 0; for (int i = 0; i < 4; i++) total += add(i, n); total; }) == 34);
    CHECK(FIND(list, 7) + FIND(list, 6) == 3 && leaves(2) == 6 && leaves(-5) == -1);
    for (int i = 0; i < 9; i++) sum += n * ({ if (i == 1) continue; if (i == 4) break; i; });
    CHECK(sum == 10);
    ({}), ({ if (n) sum = 0; });
    CHECK(sum == 0);
    return 0;
}
