#define PAIR(a, b) a, b
#define QUOTE(a) #b // error: not followed by a macro parameter
#define PAIR(a, b) b, a // warning: 'PAIR' redefined

PAIR(1) // error: too few arguments to macro 'PAIR'

#if 1 / 0 // error: division by zero
#endif
#endif // error: #endif without #if

#pragma GCC diagnostic ignored "-Wcpp"
#warning nobody sees this

#include <no_such_header.h> // error: 'no_such_header.h' file not found
