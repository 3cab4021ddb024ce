/* Assertions. Each inclusion looks at NDEBUG again. */
#include "hotc_libc.h"

#undef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
__HOTC_NORETURN void __assert_fail(const char *, const char *, unsigned, const char *);
#define assert(...) \
    ((__VA_ARGS__) ? (void)0 : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __func__))
#endif

#if defined __HOTC_LIBC_C11 && __STDC_VERSION__ <= 201710L
#define static_assert _Static_assert
#endif
