// gcc: gcc 12 lacks this part of C23
#include "../check.h"
#include "../has_type.h"

enum byte : unsigned char { LAST = 255 };
enum wide : long long;
struct early { enum wide member; };
enum wide : long long { SMALL = -1, AFTER };
typedef enum : bool { NO, YES } Answer;
struct fields { enum byte narrow : 8; enum byte : 8; enum : short { INSIDE = 4 } inside; };

int main(void) {
    enum byte byte = LAST;
    int two = 2;
    CHECK(sizeof byte == 1 && sizeof LAST == 1 && ++byte == 0 && HAS_TYPE(LAST, unsigned char) && HAS_TYPE(+byte, int));
    CHECK(sizeof(struct early) == 8 && sizeof AFTER == 8 && SMALL < AFTER);
    CHECK(sizeof(Answer) == 1 && (Answer)two == YES);
    CHECK(sizeof(struct fields) == 4 && INSIDE == 4);
    return 0;
}
