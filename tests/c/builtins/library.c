/* A library function is also a builtin, which needs no header. */
#include "../check.h"
#include "../has_type.h"

static const double infinity = __builtin_inf(), nan = __builtin_nan("");
static const unsigned long length = __builtin_strlen("four");

int main(void) {
    char text[16], *heap = __builtin_malloc(4);
    volatile double x = -2.25;
    int n = -3;
    CHECK(__builtin_memset(text, 'a', 16) == text && __builtin_memcpy(text, "hello", 6) == text && text[6] == 'a');
    CHECK(__builtin_memmove(text + 1, text, 8) == text + 1 && !__builtin_strcmp(text, "hhello"));
    CHECK(__builtin_strlen(text) == 6 && __builtin_strchr(text, 'e') == text + 2 && __builtin_memcmp("\x80", text, 1) > 0);
    CHECK(__builtin_snprintf(heap, 4, "%d", n) == 2 && !__builtin_strncmp(heap, "-3x", 2) && length == 4);
    __builtin_free(heap);
    int copy = 0;
    CHECK(__builtin_memcpy(&copy, &n, sizeof n) == &copy && copy == -3);
    CHECK(__builtin_memset(&copy, 0, sizeof copy) == &copy && copy == 0);
    CHECK(__builtin_abs(n) == 3 && __builtin_llabs(n * 0x100000000) == 0x300000000);
    CHECK(__builtin_fabs(x) == 2.25 && __builtin_sqrt(-x) == 1.5 && __builtin_floorf(x) == -3 && __builtin_copysignl(1, x) == -1);
    CHECK(__builtin_isinf(infinity) && __builtin_isnan(nan) && __builtin_isinf_sign(x * infinity) == -1 && __builtin_signbit(x));
    CHECK(HAS_TYPE(__builtin_huge_valf(), float) && HAS_TYPE(__builtin_infl(), long double) && __builtin_fpclassify(0, 1, 2, 3, 4, x) == 2);
    return 0;
}
