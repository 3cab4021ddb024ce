/* Aligned allocation for vectors. */
#ifndef _MM_MALLOC_H_INCLUDED
#define _MM_MALLOC_H_INCLUDED

#include <stdlib.h>

/* A strict dialect's <stdlib.h> does not declare it. */
int __hotc_posix_memalign(void **, size_t, size_t) __asm__("posix_memalign");

static __inline__ void *_mm_malloc(size_t __size, size_t __align) {
    void *__p;
    if (__align == 1 || __align == 2 || __align == 4) __align = sizeof(void *);
    return __hotc_posix_memalign(&__p, __align, __size) == 0 ? __p : NULL;
}

static __inline__ void _mm_free(void *__p) { free(__p); }

#endif
