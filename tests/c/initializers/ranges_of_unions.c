#include "../check.h"

typedef union { struct { int low, high; } halves; long whole; } Word;
#define WORDS {[0 ... 2].whole = -1, [0].halves.low = 1, [1].halves.high = 2, [0 ... 1].halves.low = 3}

Word lasting[3] = WORDS;

int main(void) {
    Word local[3] = {[0 ... 1].whole = -1, [0].halves.low = 1};
    CHECK(local[0].halves.high == 0 && local[1].whole == -1);
    CHECK(lasting[0].whole == 3 && lasting[1].halves.low == 3 && lasting[2].whole == -1);
    return 0;
}
