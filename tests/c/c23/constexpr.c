// gcc: gcc 12 lacks this part of C23
#include "../check.h"
#include "../has_type.h"

constexpr int length = 2 + 1;
constexpr double half = 0.5;
struct point { int x; struct { char y; } inner; };
constexpr struct point point = {4, {5}};
constexpr int table[] = {7, 8};
constexpr int *nowhere = nullptr;
static int sized[length * point.x];
static double derived = half * length;
enum { FROM_MEMBER = point.inner.y };

int main(void) {
    constexpr unsigned local = length << 1;
    static int copy = local;
    int fixed[local] = {1};
    const int *address = &length;
    static_assert(local == 6 && FROM_MEMBER == 5);
    CHECK(sizeof sized == 48 && derived == 1.5 && copy == 6 && sizeof fixed == 24);
    CHECK(*address == 3 && table[1] == 8 && !nowhere && HAS_TYPE(&local, const unsigned *));
    switch (copy) { case local: return 0; }
    return 1;
}
