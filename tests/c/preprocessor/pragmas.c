#include "../check.h"
#include "support/once.h"
#include "support/../support/once.h"

#pragma pack(push, 2)
struct by_two { char c; long l; };
_Pragma("pack(1)") struct by_one { char c; long l; };
#pragma pack(pop)
struct natural { char c; long l; };

#pragma weak nowhere_defined
extern int nowhere_defined;

#define LEVEL 1
#pragma push_macro("LEVEL")
#undef LEVEL
#pragma pop_macro("LEVEL")

int main(void) {
    CHECK(sizeof(struct by_two) == 10 && sizeof(struct by_one) == 9);
    CHECK(sizeof(struct natural) == 16);
    CHECK(&nowhere_defined == 0);
    CHECK(LEVEL == 1 && defined_once == 7);
    return 0;
}
