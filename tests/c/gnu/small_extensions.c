#include <string.h>
#include "../check.h"
#include "../has_type.h"

union number { int n; double x; };
struct point { int x, y; };
enum forward;
enum forward { ONLY };
static const int limit = 4;
static int from_const = limit * 2;
static struct point from_literal = (struct point){1, 2};
__extension__ typedef __signed__ long long Wide;
static __inline__ void nothing(void) {}
static void returns_void(void) { return nothing(); }
;

int main(void) {
    char bytes[4];
    void *p = bytes;
    struct point old_style = {y: 2, x: 1};
    __const__ int *__restrict__ spelled = &limit;
    __auto_type inferred = 1.5f;
    CHECK(p + 2 == bytes + 2 && ++p - (void *)bytes == 1 && sizeof(void) == 1 && sizeof(main) == 1);
    CHECK(((union number)2.5).x == 2.5 && ((union number)3).n == 3 && old_style.y == 2);
    CHECK(from_const == 8 && from_literal.y == 2 && *spelled == 4 && HAS_TYPE(inferred, float));
    CHECK('\e' == 27 && __extension__ 1 == 1 && __alignof__ inferred == 4 && sizeof(Wide) == 8 && ONLY == 0);
    CHECK(!strcmp(__FUNCTION__, "main") && strstr(__PRETTY_FUNCTION__, "main"));
    returns_void();
    return 0;
}
