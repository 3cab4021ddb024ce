/* Input and output. */
#ifndef __HOTC_STDIO_H
#define __HOTC_STDIO_H

#include "hotc_libc.h"
#define __need_size_t
#define __need_NULL
#include <stddef.h>
#define __need___va_list
#include <stdarg.h>

typedef __FILE FILE;

typedef struct _G_fpos_t {
    long __pos;
    __mbstate_t __state;
} fpos_t;

#define _IOFBF 0
#define _IOLBF 1
#define _IONBF 2
#define BUFSIZ 8192
#define EOF (-1)
#define FOPEN_MAX 16
#define FILENAME_MAX 4096
#define L_tmpnam 20
#define TMP_MAX 238328
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2

extern FILE *stdin, *stdout, *stderr;
#define stdin stdin
#define stdout stdout
#define stderr stderr

int remove(const char *), rename(const char *, const char *);
FILE *tmpfile(void);
char *tmpnam(char *);
FILE *fopen(const char *, const char *), *freopen(const char *, const char *, FILE *);
int fclose(FILE *), fflush(FILE *);
void setbuf(FILE *, char *);
int setvbuf(FILE *, char *, int, size_t);

int printf(const char *, ...) __HOTC_PRINTF(1, 2);
int fprintf(FILE *, const char *, ...) __HOTC_PRINTF(2, 3);
int sprintf(char *, const char *, ...) __HOTC_PRINTF(2, 3);
int vprintf(const char *, __gnuc_va_list);
int vfprintf(FILE *, const char *, __gnuc_va_list);
int vsprintf(char *, const char *, __gnuc_va_list);
int scanf(const char *, ...) __HOTC_ISO_SCANF(scanf);
int fscanf(FILE *, const char *, ...) __HOTC_ISO_SCANF(fscanf);
int sscanf(const char *, const char *, ...) __HOTC_ISO_SCANF(sscanf);

int fgetc(FILE *), getc(FILE *), getchar(void), ungetc(int, FILE *);
int fputc(int, FILE *), putc(int, FILE *), putchar(int);
char *fgets(char *, int, FILE *);
int fputs(const char *, FILE *), puts(const char *);
size_t fread(void *, size_t, size_t, FILE *), fwrite(const void *, size_t, size_t, FILE *);

int fgetpos(FILE *, fpos_t *), fsetpos(FILE *, const fpos_t *), fseek(FILE *, long, int);
long ftell(FILE *);
void rewind(FILE *), clearerr(FILE *), perror(const char *);
int feof(FILE *), ferror(FILE *);

#ifndef __HOTC_LIBC_C11
char *gets(char *) __attribute__((__deprecated__));
#endif

#ifdef __HOTC_LIBC_C99
int snprintf(char *, size_t, const char *, ...) __HOTC_PRINTF(3, 4);
int vsnprintf(char *, size_t, const char *, __gnuc_va_list);
int vscanf(const char *, __gnuc_va_list) __HOTC_ISO_SCANF(vscanf);
int vfscanf(FILE *, const char *, __gnuc_va_list) __HOTC_ISO_SCANF(vfscanf);
int vsscanf(const char *, const char *, __gnuc_va_list) __HOTC_ISO_SCANF(vsscanf);
#endif

#ifdef __HOTC_LIBC_POSIX
#ifndef _VA_LIST_DEFINED
#define _VA_LIST_DEFINED
typedef __gnuc_va_list va_list;
#endif
typedef long off_t, ssize_t;

FILE *fdopen(int, const char *), *popen(const char *, const char *);
FILE *fmemopen(void *, size_t, const char *), *open_memstream(char **, size_t *);
int fileno(FILE *), pclose(FILE *), fseeko(FILE *, off_t, int), getc_unlocked(FILE *);
off_t ftello(FILE *);
void flockfile(FILE *), funlockfile(FILE *);
ssize_t getline(char **, size_t *, FILE *), getdelim(char **, size_t *, int, FILE *);
#endif

#endif
