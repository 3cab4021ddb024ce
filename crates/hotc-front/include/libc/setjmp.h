/* Jumps out of functions. */
#ifndef __HOTC_SETJMP_H
#define __HOTC_SETJMP_H

#include "hotc_libc.h"

typedef struct __jmp_buf_tag {
    long __registers[8];
    int __has_mask;
    unsigned long __mask[16];
} jmp_buf[1];

/* The function named setjmp also saves the signal mask, which takes a system call. */
int setjmp(jmp_buf), _setjmp(jmp_buf);
#define setjmp(buffer) _setjmp(buffer)
__HOTC_NORETURN void longjmp(jmp_buf, int);

#ifdef __HOTC_LIBC_POSIX
typedef jmp_buf sigjmp_buf;

int __sigsetjmp(sigjmp_buf, int);
#define sigsetjmp(buffer, saves_mask) __sigsetjmp(buffer, saves_mask)
__HOTC_NORETURN void _longjmp(jmp_buf, int);
__HOTC_NORETURN void siglongjmp(sigjmp_buf, int);
#endif

#endif
