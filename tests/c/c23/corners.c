// flags: -std=c23
// gcc: version 12 lacks constexpr, and the new types of enumerators
#include "../check.h"

constexpr int zero = 0;
int *nothing = zero;
enum Wide { LARGEST = 0x7fffffff, PAST };

int main(void) {
    CHECK(nothing == nullptr && _Generic(LARGEST, enum Wide: 1, default: 0));
    int turns = 0;
    for (static_assert(zero == 0); turns < 2;) turns++;
    for (__extension__ int i = 0; i < 3; i++) turns++;
    CHECK(turns == 5);
    return 0;
}
