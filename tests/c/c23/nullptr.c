// gcc: gcc 12 lacks this part of C23
#include <stdarg.h>
#include <stddef.h>
#include "../check.h"
#include "../has_type.h"

static int *none = nullptr;
static nullptr_t pass(nullptr_t nothing) { return nothing; }

static int count(const char *first, ...) {
    va_list list;
    int n = 1;
    va_start(list, first);
    while (va_arg(list, char *)) n++;
    va_end(list);
    return n;
}

int main(void) {
    int n = 0, *p = &n;
    void (*function)(void) = nullptr;
    nullptr_t nothing = nullptr;
    bool truth = nothing;
    CHECK(none == nullptr && p != nullptr && function == nothing && nothing == 0 && !nothing && !truth);
    CHECK(HAS_TYPE(nullptr, nullptr_t) && !HAS_TYPE(nullptr, void *) && sizeof nullptr == sizeof(void *));
    CHECK(HAS_TYPE(n ? p : nullptr, int *) && !(p = pass(nullptr)) && count("a", "b", nullptr) == 2);
    return 0;
}
