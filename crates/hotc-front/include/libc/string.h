/* Strings and bytes. */
#ifndef __HOTC_STRING_H
#define __HOTC_STRING_H

#include "hotc_libc.h"
#define __need_size_t
#define __need_NULL
#include <stddef.h>

void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t);
void *memset(void *, int, size_t), *memchr(const void *, int, size_t);
int memcmp(const void *, const void *, size_t);

char *strcpy(char *, const char *), *strncpy(char *, const char *, size_t);
char *strcat(char *, const char *), *strncat(char *, const char *, size_t);
int strcmp(const char *, const char *), strncmp(const char *, const char *, size_t);
int strcoll(const char *, const char *);
size_t strxfrm(char *, const char *, size_t), strlen(const char *);
char *strchr(const char *, int), *strrchr(const char *, int);
char *strpbrk(const char *, const char *), *strstr(const char *, const char *);
size_t strspn(const char *, const char *), strcspn(const char *, const char *);
char *strtok(char *, const char *), *strerror(int);

#if defined __HOTC_LIBC_C23 || defined __HOTC_LIBC_POSIX
void *memccpy(void *, const void *, int, size_t);
char *strdup(const char *), *strndup(const char *, size_t);
#endif

#ifdef __HOTC_LIBC_POSIX
char *stpcpy(char *, const char *), *stpncpy(char *, const char *, size_t);
char *strtok_r(char *, const char *, char **), *strsep(char **, const char *);
size_t strnlen(const char *, size_t);
int strcasecmp(const char *, const char *), strncasecmp(const char *, const char *, size_t);
#endif

#endif
