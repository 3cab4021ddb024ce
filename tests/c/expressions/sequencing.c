/* Which operands are evaluated, and in which order. */
#include "../check.h"

static int trail;
static int note(int digit, int value) { trail = trail * 10 + digit; return value; }
static int pair(int a, int b) { return 10 * a + b; }
#define LEAVES(expression, digits) (trail = 0, (void)(expression), trail == (digits))

int main(void) {
    int i = 1;
    CHECK(LEAVES(note(1, 0) && note(2, 1), 1));
    CHECK(LEAVES(note(1, 5) || note(2, 1), 1));
    CHECK(LEAVES((note(1, 1) && note(2, 0)) || note(3, 0) || note(4, 1), 1234));
    CHECK(LEAVES(note(1, 0) ? note(2, 0) : note(3, 1) ? note(4, 0) : note(5, 0), 134));
    CHECK(LEAVES((note(1, 0), note(2, 0)), 12));
    CHECK(LEAVES(0 && note(1, 0), 0));
    CHECK(LEAVES(note(1, 1) && 0, 1));
    CHECK(LEAVES(note(1, 0) || 1, 1));
    CHECK(LEAVES(note(1, 3) * 0, 1));
    CHECK(LEAVES(note(1, 3) & 0, 1));
    CHECK(LEAVES(note(1, 3) ? 4 : 4, 1));
    CHECK(LEAVES(sizeof note(1, 0), 0));
    CHECK(LEAVES(_Generic(note(1, 0), int: note(2, 0), default: note(3, 0)), 2));
    CHECK(LEAVES(i ? (void)note(1, 0) : (void)note(2, 0), 1));
    CHECK((i++ && i++ == 2) && i == 3);
    CHECK((i-- ? i : 0) == 2);
    CHECK(pair(pair(1, 2), i ? pair(3, 4) : 0) == 154);
    CHECK(pair(i * 3, i > 0 && pair(0, 1)) == 61);
    CHECK(i * 7 + (i ? note(0, 1) : 0) + i * 100 == 215);
    return 0;
}
