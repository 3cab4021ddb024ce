#include "../check.h"

int main(void) {
    int i = 0, sum = 0;
    while (i < 5) sum += i++;
    CHECK(sum == 10);
    while (0) sum = 0;
    do sum++; while (0);
    CHECK(sum == 11);
    do { if (++i < 9) continue; sum = 0; } while (i < 7);
    CHECK(i == 7 && sum == 11);
    for (int i = 0, j = 9; i < j; i++, j--) { int i = 100; sum += i; }
    CHECK(i == 7 && sum == 511);
    for (i = 0, sum = 0;; i++) { if (i % 2) continue; if (i > 6) break; sum += i; }
    CHECK(i == 8 && sum == 12);
    for (i = 0, sum = 0; i < 3; i++) for (int j = 0; j < 9; j++) { if (j > i) break; sum++; }
    CHECK(sum == 6);
    for (unsigned char byte = 250; byte != 2; byte++) sum++;
    CHECK(sum == 14);
    for (i = 3; i--;) ;
    CHECK(i == -1);
    for (i = 0; i < 3; i++) { int fresh[2] = {1}; CHECK(fresh[0]++ == 1 && fresh[1]++ == 0); }
    if (i) if (!i) sum = 1; else sum = 2;
    CHECK(sum == 2);
    return 0;
}
