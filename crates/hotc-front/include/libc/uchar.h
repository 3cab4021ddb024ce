/* Unicode characters. */
#ifndef __HOTC_UCHAR_H
#define __HOTC_UCHAR_H

#include "hotc_libc.h"
#define __need_size_t
#include <stddef.h>

typedef __mbstate_t mbstate_t;
typedef __CHAR16_TYPE__ char16_t;
typedef __CHAR32_TYPE__ char32_t;

size_t mbrtoc16(char16_t *, const char *, size_t, mbstate_t *);
size_t mbrtoc32(char32_t *, const char *, size_t, mbstate_t *);
size_t c16rtomb(char *, char16_t, mbstate_t *), c32rtomb(char *, char32_t, mbstate_t *);

#ifdef __HOTC_LIBC_C23
typedef __CHAR8_TYPE__ char8_t;

size_t mbrtoc8(char8_t *, const char *, size_t, mbstate_t *), c8rtomb(char *, char8_t, mbstate_t *);
#endif

#endif
