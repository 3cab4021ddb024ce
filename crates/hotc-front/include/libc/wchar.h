/* Wide characters and strings. */
#ifndef __HOTC_WCHAR_H
#define __HOTC_WCHAR_H

#include "hotc_libc.h"
#define __need_size_t
#define __need_wchar_t
#define __need_wint_t
#define __need_NULL
#include <stddef.h>
#define __need___va_list
#include <stdarg.h>

typedef __mbstate_t mbstate_t;
struct tm;

#define WCHAR_MIN __WCHAR_MIN__
#define WCHAR_MAX __WCHAR_MAX__
#define WEOF (0xffffffffu)

int wprintf(const wchar_t *, ...), fwprintf(__FILE *, const wchar_t *, ...);
int swprintf(wchar_t *, size_t, const wchar_t *, ...);
int vwprintf(const wchar_t *, __gnuc_va_list), vfwprintf(__FILE *, const wchar_t *, __gnuc_va_list);
int vswprintf(wchar_t *, size_t, const wchar_t *, __gnuc_va_list);
int wscanf(const wchar_t *, ...) __HOTC_ISO_SCANF(wscanf);
int fwscanf(__FILE *, const wchar_t *, ...) __HOTC_ISO_SCANF(fwscanf);
int swscanf(const wchar_t *, const wchar_t *, ...) __HOTC_ISO_SCANF(swscanf);

wint_t fgetwc(__FILE *), getwc(__FILE *), getwchar(void), ungetwc(wint_t, __FILE *);
wint_t fputwc(wchar_t, __FILE *), putwc(wchar_t, __FILE *), putwchar(wchar_t);
wchar_t *fgetws(wchar_t *, int, __FILE *);
int fputws(const wchar_t *, __FILE *), fwide(__FILE *, int);

double wcstod(const wchar_t *, wchar_t **);
long wcstol(const wchar_t *, wchar_t **, int);
unsigned long wcstoul(const wchar_t *, wchar_t **, int);

wchar_t *wcscpy(wchar_t *, const wchar_t *), *wcsncpy(wchar_t *, const wchar_t *, size_t);
wchar_t *wcscat(wchar_t *, const wchar_t *), *wcsncat(wchar_t *, const wchar_t *, size_t);
int wcscmp(const wchar_t *, const wchar_t *), wcsncmp(const wchar_t *, const wchar_t *, size_t);
int wcscoll(const wchar_t *, const wchar_t *);
size_t wcsxfrm(wchar_t *, const wchar_t *, size_t), wcslen(const wchar_t *);
wchar_t *wcschr(const wchar_t *, wchar_t), *wcsrchr(const wchar_t *, wchar_t);
wchar_t *wcspbrk(const wchar_t *, const wchar_t *), *wcsstr(const wchar_t *, const wchar_t *);
size_t wcsspn(const wchar_t *, const wchar_t *), wcscspn(const wchar_t *, const wchar_t *);
wchar_t *wcstok(wchar_t *, const wchar_t *, wchar_t **);
size_t wcsftime(wchar_t *, size_t, const wchar_t *, const struct tm *);

wchar_t *wmemcpy(wchar_t *, const wchar_t *, size_t), *wmemmove(wchar_t *, const wchar_t *, size_t);
wchar_t *wmemset(wchar_t *, wchar_t, size_t), *wmemchr(const wchar_t *, wchar_t, size_t);
int wmemcmp(const wchar_t *, const wchar_t *, size_t);

wint_t btowc(int);
int wctob(wint_t), mbsinit(const mbstate_t *);
size_t mbrlen(const char *, size_t, mbstate_t *), wcrtomb(char *, wchar_t, mbstate_t *);
size_t mbrtowc(wchar_t *, const char *, size_t, mbstate_t *);
size_t mbsrtowcs(wchar_t *, const char **, size_t, mbstate_t *);
size_t wcsrtombs(char *, const wchar_t **, size_t, mbstate_t *);

#ifdef __HOTC_LIBC_C99
int vwscanf(const wchar_t *, __gnuc_va_list) __HOTC_ISO_SCANF(vwscanf);
int vfwscanf(__FILE *, const wchar_t *, __gnuc_va_list) __HOTC_ISO_SCANF(vfwscanf);
int vswscanf(const wchar_t *, const wchar_t *, __gnuc_va_list) __HOTC_ISO_SCANF(vswscanf);
float wcstof(const wchar_t *, wchar_t **);
long double wcstold(const wchar_t *, wchar_t **);
long long wcstoll(const wchar_t *, wchar_t **, int);
unsigned long long wcstoull(const wchar_t *, wchar_t **, int);
#endif

#ifdef __HOTC_LIBC_POSIX
wchar_t *wcsdup(const wchar_t *);
size_t wcsnlen(const wchar_t *, size_t);
#endif

#endif
