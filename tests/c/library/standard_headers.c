#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <iso646.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wchar.h>
#include "../check.h"

int main(void) {
    char text[64];
    wchar_t wide[8];
    int n;
    double x;
    bool yes = true;
    assert(yes and not false);
    CHECK(isdigit('7') && !isalpha('7') && toupper('a') == 'A');
    CHECK(strtol("99999999999999999999", NULL, 10) == LONG_MAX && errno == ERANGE);
    CHECK(div(7, -2).quot == -3 && ldiv(-7, 2).rem == -1 && imaxdiv(INTMAX_MAX, 2).quot == INTMAX_MAX / 2);
    sprintf(text, "%" PRId64 " %" PRIx8 " %zu %5.2f %c", INT64_MIN, UINT8_C(255), sizeof n, 1.005f, 'x');
    CHECK(strcmp(text, "-9223372036854775808 ff 4  1.00 x") == 0);
    CHECK(sscanf("12 0x1p-1 word", "%d %lf %s", &n, &x, text) == 3 && n == 12 && x == 0.5 && text[3] == 'd');
    CHECK(swprintf(wide, 8, L"%d%ls", n, L"ab") == 4 && wcscmp(wide, L"12ab") == 0);
    CHECK(strftime(text, sizeof text, "%F", gmtime(&(time_t){86400 * 365})) && strcmp(text, "1971-01-01") == 0);
    return 0;
}
