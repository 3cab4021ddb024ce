#include <stddef.h>
#include <string.h>
#include <uchar.h>
#include "../check.h"
#include "../has_type.h"

int main(void) {
    CHECK(010 == 8 && 0x1F == 31 && 0XaBu == 171);
    CHECK(HAS_TYPE(2147483647, int) && HAS_TYPE(2147483648, long) && HAS_TYPE(0x80000000, unsigned));
    CHECK(HAS_TYPE(0x8000000000000000, unsigned long) && HAS_TYPE(4294967296u, unsigned long));
    CHECK(HAS_TYPE(1LLU, unsigned long long) && HAS_TYPE(1uL, unsigned long) && HAS_TYPE(1ll, long long));
    CHECK(HAS_TYPE(1.f, float) && HAS_TYPE(.1, double) && HAS_TYPE(1e1L, long double));
    CHECK(0x1.8p1 == 3 && 0x.1p4f == 1 && 1e+2 == 100 && 09.5 == 9.5);
    CHECK(0.1f != 0.1 && 0.1 != 0.1L && 4.9406564584124654e-324 == 0x1p-1074);
    CHECK(1.00000005960464477539062501f == 0x1.000002p0f);
    CHECK('\n' == 10 && '\0' == 0 && '\101' == 'A' && '\x41' == 'A' && '\'' == 39 && '\xff' == (char)255);
    CHECK(strcmp("a" "b" "\x63" "d", "abcd") == 0 && sizeof "a\0b" == 4 && "\1234"[1] == '4');
    CHECK(HAS_TYPE(L'a', wchar_t) && HAS_TYPE(u'a', char16_t) && HAS_TYPE(U'a', char32_t));
    CHECK(L'é' == 0xe9 && u'\u20ac' == 0x20ac && U'😀' == 0x1f600);
    CHECK(sizeof L"ab" == 3 * sizeof(wchar_t) && (L"a" "é")[1] == 0xe9 && ("é" U"b")[0] == 0xe9);
    CHECK(sizeof u"😀" == 6 && u"😀"[0] == 0xd83d && u"\U0001f600"[1] == 0xde00);
    CHECK(sizeof u8"€" == 4 && memcmp(u8"\u20ac", "\xe2\x82\xac", 4) == 0);
    CHECK(strcmp(__func__, "main") == 0 && sizeof __func__ == 5);
    return 0;
}
