#include "../check.h"
#include <stdio.h>

#if defined offsetof || defined va_start
#error <stdio.h> asks for only some of <stddef.h> and <stdarg.h>
#endif

#include <stdalign.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdnoreturn.h>

struct pair { bool flag; alignas(8) wchar_t letter; };

noreturn void exit(int);

static int twice_the_first(int unused, ...) {
    va_list list, copy;
    va_start(list, unused);
    va_copy(copy, list);
    int sum = va_arg(list, int) + va_arg(copy, int);
    va_end(copy);
    va_end(list);
    return sum;
}

int main(void) {
    CHECK(offsetof(struct pair, letter) == 8 && sizeof(ptrdiff_t) == sizeof NULL);
    CHECK(alignof(max_align_t) == 16 && sizeof(max_align_t) == 32);
    CHECK(twice_the_first(true, 21) == 42);
    return 0;
}
