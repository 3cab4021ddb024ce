#include "../check.h"
#include "../has_type.h"

enum color { RED, GREEN = 5, BLUE, DARK = -BLUE, AFTER, };
enum natural { ZERO, ONE };
enum high { HIGH = 0x80000000 };
enum huge { SMALL = -1, HUGE = 0x100000000, NEXT };

int main(void) {
    enum color color = DARK;
    enum natural natural = ZERO;
    CHECK(RED == 0 && BLUE == 6 && DARK == -6 && AFTER == -5);
    CHECK(HAS_TYPE(ONE, int) && sizeof color == sizeof(int));
    CHECK(color < 0 && ++color == AFTER && HAS_TYPE(color, int));
    CHECK(natural - 1 > 0 && ZERO - 1 < 0 && HAS_TYPE(natural, unsigned));
    CHECK(sizeof(enum high) == 4 && HIGH > 0);
    CHECK(sizeof(enum huge) == 8 && NEXT == 0x100000001 && (enum huge)SMALL < 0);
    return 0;
}
