/* jitc's interface, on top of hotc. Link with -lhotc.

   The language is ISO C, so conversions and long double are not jitc's own. A script's `extern`
   reaches what the process exports (link the host with -rdynamic), and never another context. */
#ifndef HOTC_JITC_H
#define HOTC_JITC_H

#include <stdbool.h>
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct jitc_context_t jitc_context_t;

/* With row and col both 0, a null file means a link error, and any other a file that could not be
   read. With a row, a null file is code that was given no name. */
typedef struct jitc_error_t {
    const char *msg;
    const char *file;
    int row;
    int col;
} jitc_error_t;

jitc_context_t *jitc_create_context(void);
void jitc_destroy_context(jitc_context_t *context);

/* Lets code include the content as <name> or "name". */
void jitc_create_header(jitc_context_t *context, const char *name, const char *content);

/* Compiles code, whose filename may be null. It may use symbols that later code defines. If it
   defines again what the latest code of that filename did, it is a reload of that code.
   With no filename, it must define all that the earlier code did. */
bool jitc_parse(jitc_context_t *context, const char *code, const char *filename);
bool jitc_parse_file(jitc_context_t *context, const char *path);

/* Compiles the file again, and keeps its variables. After an error the old code goes on. */
bool jitc_reload_file(jitc_context_t *context, const char *path);

/* A function or a variable, or null on an error. */
void *jitc_get(jitc_context_t *context, const char *name);

/* Hands over the current error and clears it. Null if there is none. */
jitc_error_t *jitc_get_error(jitc_context_t *context);
void jitc_destroy_error(jitc_error_t *error);

/* Writes the current error to the stream and clears it. Nothing if there is none. */
void jitc_report_error(jitc_context_t *context, FILE *stream);

#ifdef __cplusplus
}
#endif

#endif
