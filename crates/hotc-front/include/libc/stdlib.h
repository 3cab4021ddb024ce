/* General utilities. */
#ifndef __HOTC_STDLIB_H
#define __HOTC_STDLIB_H

#include "hotc_libc.h"
#define __need_size_t
#define __need_wchar_t
#define __need_NULL
#include <stddef.h>

typedef struct {
    int quot, rem;
} div_t;

typedef struct {
    long quot, rem;
} ldiv_t;

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX 2147483647

size_t __ctype_get_mb_cur_max(void);
#define MB_CUR_MAX (__ctype_get_mb_cur_max())

double atof(const char *), strtod(const char *, char **);
int atoi(const char *);
long atol(const char *), strtol(const char *, char **, int);
unsigned long strtoul(const char *, char **, int);

int rand(void);
void srand(unsigned);

void *malloc(size_t), *calloc(size_t, size_t), *realloc(void *, size_t);
void free(void *);

__HOTC_NORETURN void abort(void);
__HOTC_NORETURN void exit(int);
int atexit(void (*)(void)), system(const char *);
char *getenv(const char *);

void *bsearch(const void *, const void *, size_t, size_t, int (*)(const void *, const void *));
void qsort(void *, size_t, size_t, int (*)(const void *, const void *));

int abs(int);
long labs(long);
div_t div(int, int);
ldiv_t ldiv(long, long);

int mblen(const char *, size_t), mbtowc(wchar_t *, const char *, size_t), wctomb(char *, wchar_t);
size_t mbstowcs(wchar_t *, const char *, size_t), wcstombs(char *, const wchar_t *, size_t);

#ifdef __HOTC_LIBC_C99
typedef struct {
    long long quot, rem;
} lldiv_t;

float strtof(const char *, char **);
long double strtold(const char *, char **);
long long atoll(const char *), strtoll(const char *, char **, int), llabs(long long);
unsigned long long strtoull(const char *, char **, int);
lldiv_t lldiv(long long, long long);
__HOTC_NORETURN void _Exit(int);
#endif

#ifdef __HOTC_LIBC_C11
void *aligned_alloc(size_t, size_t);
int at_quick_exit(void (*)(void));
__HOTC_NORETURN void quick_exit(int);
#endif

#ifdef __HOTC_LIBC_C23
int strfromd(char *, size_t, const char *, double), strfromf(char *, size_t, const char *, float);
int strfroml(char *, size_t, const char *, long double);
#endif

#ifdef __HOTC_LIBC_POSIX
#define alloca(size) __builtin_alloca(size)

int posix_memalign(void **, size_t, size_t), mkstemp(char *), rand_r(unsigned *);
int setenv(const char *, const char *, int), unsetenv(const char *);
char *realpath(const char *, char *);
long random(void), lrand48(void);
double drand48(void);
void srandom(unsigned), srand48(long);
#endif

#endif
