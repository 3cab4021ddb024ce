/* libtcc's interface for compiling in memory, on top of hotc. Recompile, and link with -lhotc.

   Functions that return an int give -1 on an error, after passing its message to the error function.
   Code is compiled with -fpermissive. */
#ifndef LIBTCC_H
#define LIBTCC_H

/* tcc_relocate needs a variadic macro, which gcc and clang allow here in any dialect. */
#pragma GCC system_header

#ifndef LIBTCCAPI
#define LIBTCCAPI
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct TCCState TCCState;

TCCState *tcc_new(void);
void tcc_delete(TCCState *state);

/* It gets each error and warning as "file:line: error: message". With none, they go to stderr.
   No callback may throw or jump out. */
typedef void (*TCCErrorFunc)(void *opaque, const char *message);
void tcc_set_error_func(TCCState *state, void *opaque, TCCErrorFunc function);
TCCErrorFunc tcc_get_error_func(TCCState *state);
void *tcc_get_error_opaque(TCCState *state);

/* No effect: hotc needs no files of its own. */
void tcc_set_lib_path(TCCState *state, const char *path);

/* Flags as for the hotc command. Those of tcc that cannot change what a program means are ignored.
   After any other, the state does not link. */
int tcc_set_options(TCCState *state, const char *flags);

/* Only TCC_OUTPUT_MEMORY works, so tcc_output_file always fails. */
#define TCC_OUTPUT_MEMORY 1
#define TCC_OUTPUT_EXE 2
#define TCC_OUTPUT_OBJ 3
#define TCC_OUTPUT_DLL 4
#define TCC_OUTPUT_PREPROCESS 5
int tcc_set_output_type(TCCState *state, int type);
int tcc_output_file(TCCState *state, const char *path);

/* These hold for the sources that follow. A name may be "name=value", and a null value is 1. */
int tcc_add_include_path(TCCState *state, const char *folder);
int tcc_add_sysinclude_path(TCCState *state, const char *folder);
void tcc_define_symbol(TCCState *state, const char *name, const char *value);
void tcc_undefine_symbol(TCCState *state, const char *name);

int tcc_compile_string(TCCState *state, const char *text);
int tcc_compile_string_file(TCCState *state, const char *text, const char *name);

/* A C file, an object file, an archive or a shared library. */
int tcc_add_file(TCCState *state, const char *path);

int tcc_add_library_path(TCCState *state, const char *folder);
int tcc_add_library(TCCState *state, const char *name);
int tcc_add_symbol(TCCState *state, const char *name, const void *address);

/* Links the sources. Write tcc_relocate(state) as for 0.9.28, or as for 0.9.27 give a second
   argument: TCC_RELOCATE_AUTO; null, to ask for a size; or memory of that size. hotc leaves that
   memory alone, but then keeps the code after tcc_delete, until the process ends. */
int tcc_relocate(TCCState *state, void *memory);
#define TCC_RELOCATE_AUTO ((void *)1)
#define HOTC_TCC_RELOCATE(state, memory, ...) tcc_relocate(state, memory)
#define tcc_relocate(...) HOTC_TCC_RELOCATE(__VA_ARGS__, TCC_RELOCATE_AUTO, 0)

/* Links the sources, and returns what main returns. A call of exit ends the process. */
int tcc_run(TCCState *state, int argc, char **argv);

/* After linking: the address of a symbol, or null; and each symbol in turn. */
void *tcc_get_symbol(TCCState *state, const char *name);
void tcc_list_symbols(TCCState *state, void *user,
                      void (*visit)(void *user, const char *name, const void *address));

#ifdef __cplusplus
}
#endif

#endif
