/* Classes of characters. */
#ifndef __HOTC_CTYPE_H
#define __HOTC_CTYPE_H

#include "hotc_libc.h"

int isalnum(int), isalpha(int), iscntrl(int), isdigit(int), isgraph(int), islower(int);
int isprint(int), ispunct(int), isspace(int), isupper(int), isxdigit(int);
int tolower(int), toupper(int);

#ifdef __HOTC_LIBC_C99
int isblank(int);
#endif
#ifdef __HOTC_LIBC_POSIX
int isascii(int), toascii(int);
#endif

#endif
