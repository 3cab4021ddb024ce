#include <assert.h>

int sign(int x) {
    if (x) return x < 0 ? -1 : 1;
    assert(!"zero has no sign");
}
