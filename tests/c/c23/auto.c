// gcc: gcc 12 lacks this part of C23
#include "../check.h"
#include "../has_type.h"

static auto at_file_scope = 1.5f;
static int one(void) { return 1; }

int main(void) {
    const short fixed = 2;
    int list[3] = {1, 2, 3};
    struct pair { int a, b; } pair = {4, 5};
    auto unqualified = fixed;
    auto decayed = list;
    auto function = one;
    auto copy = pair;
    const auto constant = 1ul;
    constexpr auto known = 3;
    auto int classic = 6;
    CHECK(HAS_TYPE(at_file_scope, float) && HAS_TYPE(&unqualified, short *) && HAS_TYPE(&decayed, int **));
    CHECK(function() == 1 && copy.b == 5 && HAS_TYPE(&constant, const unsigned long *) && classic == 6);
    for (auto i = 0u; i < known; i++) CHECK(HAS_TYPE(i, unsigned) && decayed[i] == i + 1);
    return 0;
}
