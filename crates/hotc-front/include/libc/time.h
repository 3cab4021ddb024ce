/* Dates and times. */
#ifndef __HOTC_TIME_H
#define __HOTC_TIME_H

#include "hotc_libc.h"
#define __need_size_t
#define __need_NULL
#include <stddef.h>

typedef long clock_t, time_t;

#define CLOCKS_PER_SEC ((clock_t)1000000)

struct tm {
    int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;
    long tm_gmtoff;
    const char *tm_zone;
};

clock_t clock(void);
time_t time(time_t *), mktime(struct tm *);
double difftime(time_t, time_t);
char *asctime(const struct tm *), *ctime(const time_t *);
struct tm *gmtime(const time_t *), *localtime(const time_t *);
size_t strftime(char *, size_t, const char *, const struct tm *);

#if defined __HOTC_LIBC_C11 || defined __HOTC_LIBC_POSIX
struct timespec {
    time_t tv_sec;
    long tv_nsec;
};
#endif

#ifdef __HOTC_LIBC_C11
#define TIME_UTC 1

int timespec_get(struct timespec *, int);
#endif

#ifdef __HOTC_LIBC_C23
int timespec_getres(struct timespec *, int);
#endif

#if defined __HOTC_LIBC_C23 || defined __HOTC_LIBC_POSIX
time_t timegm(struct tm *);
struct tm *gmtime_r(const time_t *, struct tm *), *localtime_r(const time_t *, struct tm *);
#endif

#ifdef __HOTC_LIBC_POSIX
typedef int clockid_t;

#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1
#define CLOCK_PROCESS_CPUTIME_ID 2
#define CLOCK_THREAD_CPUTIME_ID 3

int clock_gettime(clockid_t, struct timespec *), clock_getres(clockid_t, struct timespec *);
int nanosleep(const struct timespec *, struct timespec *);
void tzset(void);
#endif

#endif
