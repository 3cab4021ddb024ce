/* A word for functions that do not return. */
#ifndef __HOTC_STDNORETURN_H
#define __HOTC_STDNORETURN_H

#define noreturn _Noreturn

#endif
