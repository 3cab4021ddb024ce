#include <string.h>
#include <uchar.h>
#include <wchar.h>

#include "both_ways.h"

struct entry { char name[4]; const char *text; };

static void checks(void) {
    BOTH_WAYS(sizeof x == 4 && !strcmp(x, "abc"), char x[] = "abc");
    BOTH_WAYS(sizeof x == 3 && x[1] == 'b', char x[] = {"a" "b"});
    BOTH_WAYS(x[1] == 0 && x[99] == 0, char x[100] = "a");
    BOTH_WAYS(x[0] == 255, unsigned char x[] = "\xff");
    BOTH_WAYS(!memcmp(x, "abcd\0\0", 6), char x[][3] = {"abc", "d"});
    BOTH_WAYS(x.name[3] == 'd' && x.text == 0, struct entry x = {"abcd"});
    BOTH_WAYS(x[1].name[0] == 'c' && *x[1].text == 'd', struct entry x[] = {"a", "b", "c", "d"});
    BOTH_WAYS(x[0] == 'b' && x[1] == 0, char x[2] = {"ab"[1]});
    BOTH_WAYS(sizeof x == sizeof(char *) && x[0][1] == 'b', const char *x[] = {"ab"});
    BOTH_WAYS(!wcscmp(x, L"añ") && x[4] == 0, wchar_t x[5] = L"añ");
    BOTH_WAYS(sizeof x == 8 && x[1] == 0xd83d, char16_t x[] = u"a😀");
    BOTH_WAYS(sizeof x == 12 && x[1] == 0x1f600, char32_t x[] = U"a😀");
}
