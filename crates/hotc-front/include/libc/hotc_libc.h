/* What these headers share. They describe glibc on x86-64, and stand in for its own headers on a
   machine that has none. Which names they declare follows the dialect, as it does in those. */
#ifndef __HOTC_LIBC_H
#define __HOTC_LIBC_H

#if !defined __STRICT_ANSI__ || defined _GNU_SOURCE || defined _DEFAULT_SOURCE \
    || defined _POSIX_C_SOURCE || defined _XOPEN_SOURCE
#define __HOTC_LIBC_POSIX
#endif
#if __STDC_VERSION__ >= 199901L || defined __HOTC_LIBC_POSIX
#define __HOTC_LIBC_C99
#endif
#if __STDC_VERSION__ >= 201112L || defined _GNU_SOURCE
#define __HOTC_LIBC_C11
#endif
#if __STDC_VERSION__ > 201710L || defined _GNU_SOURCE
#define __HOTC_LIBC_C23
#endif

#define __HOTC_NORETURN __attribute__((__noreturn__))
#define __HOTC_PRINTF(format, first) __attribute__((__format__(__printf__, format, first)))

/* Under their plain names, glibc's scanf functions read %a as its old extension. */
#define __HOTC_ISO_SCANF(name) __asm__("__isoc99_" #name)

typedef struct _IO_FILE __FILE;

typedef struct {
    int __count;
    union {
        unsigned __wch;
        char __wchb[4];
    } __value;
} __mbstate_t;

#endif
