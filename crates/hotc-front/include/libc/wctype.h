/* Classes of wide characters. */
#ifndef __HOTC_WCTYPE_H
#define __HOTC_WCTYPE_H

#define __need_wint_t
#include <stddef.h>

typedef unsigned long wctype_t;
typedef const int *wctrans_t;

#define WEOF (0xffffffffu)

int iswalnum(wint_t), iswalpha(wint_t), iswblank(wint_t), iswcntrl(wint_t), iswdigit(wint_t);
int iswgraph(wint_t), iswlower(wint_t), iswprint(wint_t), iswpunct(wint_t), iswspace(wint_t);
int iswupper(wint_t), iswxdigit(wint_t), iswctype(wint_t, wctype_t);
wint_t towlower(wint_t), towupper(wint_t), towctrans(wint_t, wctrans_t);
wctype_t wctype(const char *);
wctrans_t wctrans(const char *);

#endif
