#include <limits.h>
#include "../check.h"

static int dense(int n) {
    switch (n) {
    case -2: return 1;
    case -1: return 2;
    case 0: case 1: return 3;
    default: return 0;
    case 3: return 4;
    case 4: return 5;
    case 5: return 6;
    }
}

static int sparse(int n) {
    switch (n) { case INT_MIN: return 1; case -1000: return 2; case 7: return 3; case 90000: return 4; case INT_MAX: return 5; }
    return 0;
}

static int wide(unsigned long long n) {
    switch (n) {
    case 0: return 1; case 1: return 2; case 2: return 3; case 3: return 4; case 4: return 5;
    case 0x100000000: return 6; case 0x8000000000000000: return 7; case -1: return 8;
    }
    return 0;
}

static int near_the_top(unsigned n) {
    switch (n) { case -5: return 1; case -4: return 2; case -3: return 3; case -2: return 4; case -1: return 5; }
    return 0;
}

static int promoted(signed char c) { switch (c) { case -1: return 1; case 127: return 2; } return 0; }
static int falls(int n) { int sum = 0; switch (n) { case 1: sum += 1; default: sum += 10; case 2: sum += 100; break; case 3: sum = -1; } return sum; }
static int nested(int a, int b) { switch (a) { case 0: switch (b) { case 0: break; case 1: return 1; } return 2; case 1: return 3; } return 4; }
static int inside_blocks(int n) { switch (n) { int hidden; if (0) { case 1: hidden = 5; return hidden; } while (0) case 2: return 6; } return 0; }

static int unrolled(int count) {
    int done = 0, rounds = (count + 2) / 3;
    switch (count % 3) do { case 0: done++; case 2: done++; case 1: done++; } while (--rounds);
    return done;
}

int main(void) {
    CHECK(dense(-3) == 0 && dense(-2) == 1 && dense(1) == 3 && dense(2) == 0 && dense(5) == 6 && dense(6) == 0);
    CHECK(dense(INT_MIN) == 0 && dense(INT_MAX) == 0);
    CHECK(sparse(INT_MIN) == 1 && sparse(-1000) == 2 && sparse(7) == 3 && sparse(INT_MAX) == 5 && sparse(8) == 0);
    CHECK(wide(3) == 4 && wide(0x100000000) == 6 && wide(0x100000001) == 0 && wide(1ull << 63) == 7 && wide(-1) == 8);
    CHECK(near_the_top(-1) == 5 && near_the_top(-5) == 1 && near_the_top(0) == 0);
    CHECK(promoted(-1) == 1 && promoted(127) == 2 && promoted(0) == 0);
    CHECK(falls(1) == 111 && falls(9) == 110 && falls(2) == 100 && falls(3) == -1);
    CHECK(nested(0, 0) == 2 && nested(0, 1) == 1 && nested(1, 0) == 3 && nested(2, 1) == 4);
    CHECK(inside_blocks(0) == 0 && inside_blocks(1) == 5 && inside_blocks(2) == 6);
    CHECK(unrolled(1) == 1 && unrolled(6) == 6 && unrolled(8) == 8);

    int n = 0;
    for (int i = 0; i < 4; i++) { switch (i) { case 1: continue; case 2: break; } n++; }
    CHECK(n == 3);
    switch (n++) {}
    switch (n++) default: n *= 2;
    switch (2) { case 1: n = 0; case 2: n++; }
    CHECK(n == 11);
    return 0;
}
