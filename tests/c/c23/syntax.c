// gcc: gcc 12 lacks this part of C23
#include "../check.h"

static int unnamed(int, int b, char *) { return b; }

int main(void) {
    int scalar = {}, list[3] = {};
    struct { int n; double x; } record = {};
    CHECK(scalar == 0 && list[2] == 0 && record.x == 0 && unnamed(1, 2, 0) == 2);
    CHECK(0b101 == 5 && 0B1u == 1 && u8'a' == 97 && sizeof u8'a' == 1);
    CHECK(1'000'000 == 1000000 && 0xff'ff == 65535 && 1'0.2'5 == 10.25);
    switch (scalar) { case 0: int after_case = 4; scalar = after_case; default: }
    goto declaration;
declaration:
    int after_label = scalar;
    { goto end; end: }
    CHECK(after_label == 4);
    return 0;
}
