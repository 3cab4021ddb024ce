/* What a script can tell hot reload. In a program that cannot be reloaded, all this does nothing. */
#ifndef __HOTC_RELOAD_H
#define __HOTC_RELOAD_H

/* A reload that moves data may happen during this call. Put it in the main loop, in a function
   that leaves the program's own structs to the functions that it calls. */
void hotc_reload_point(void);

/* Makes `*slot` a root: a pointer in memory that hotc does not know, which a reload follows and
   redirects. Pass it with its own type, such as `Entity **`. */
void hotc_add_root(void *__slot);

/* Says that `count` objects lie at `start`, which has their type, with `room` bytes for them to
   grow into. A reload converts them in place. A second call for the same start replaces the first. */
void hotc_add_region(void *__start, __SIZE_TYPE__ __count, __SIZE_TYPE__ __room);

/* Takes back a root or a region. */
void hotc_forget(void *__address);

/* Registers an allocator, which a reload then calls for the blocks that it moves. The result is
   for the next two calls. `release` may be null. */
int hotc_add_allocator(void *(*__allocate)(void *__pool, __SIZE_TYPE__ __size),
                       void (*__release)(void *__pool, void *__block), void *__pool);

/* An allocator reports each block that it hands out, and each that it takes back. A null block
   takes back all. */
void hotc_allocated(int __allocator, void *__block, __SIZE_TYPE__ __size);
void hotc_released(int __allocator, void *__block);

/* In a migration hook, where the object that was at `old` is now. Elsewhere, `old`. */
void *hotc_moved(const void *__old);

#endif
