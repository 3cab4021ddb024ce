/* Variable arguments. The C library defines __need___va_list to get only its own name for the
   type, and _VA_LIST_DEFINED once it has declared the standard one. */

#ifndef __GNUC_VA_LIST
#define __GNUC_VA_LIST
typedef __builtin_va_list __gnuc_va_list;
#endif

#ifdef __need___va_list
#undef __need___va_list
#elif !defined __HOTC_STDARG_H
#define __HOTC_STDARG_H

#ifndef _VA_LIST_DEFINED
#define _VA_LIST_DEFINED
typedef __builtin_va_list va_list;
#endif

#define va_start(list, ...) __builtin_va_start(list, 0)
#define va_arg(list, type) __builtin_va_arg(list, type)
#define va_end(list) __builtin_va_end(list)
#define va_copy(to, from) __builtin_va_copy(to, from)
#define __va_copy(to, from) __builtin_va_copy(to, from)

#ifdef __HOTC_C23__
#define __STDC_VERSION_STDARG_H__ 202311L
#endif
#endif
