/* With REAL_LIBTCC, this runs against libtcc 0.9.27 too. It keeps code after tcc_delete, which is a
   leak by design, so: no valgrind. */
#include <libtcc.h>

#include "check.h"

static char messages[999];

static void note(void *opaque, const char *message) { strcat(strcat((char *)opaque, message), "\n"); }

static TCCState *start(void) {
    TCCState *state = tcc_new();
    messages[0] = 0;
    tcc_set_error_func(state, messages, note);
    CHECK(tcc_get_error_func(state) == note && tcc_get_error_opaque(state) == messages);
    CHECK(tcc_set_output_type(state, TCC_OUTPUT_MEMORY) == 0);
    return state;
}

static int call(void *address) {
    int (*function)(void);
    CHECK(address);
    memcpy(&function, &address, sizeof function);
    return function();
}

static void find(void *found, const char *name, const void *address) {
    if (!strcmp(name, "second")) *(const void **)found = address;
}

static void sources_are_linked_at_the_end(void) {
    static int base = 1000;
    const void *found = NULL;
    TCCState *state = start();
    tcc_set_options(state, "-O2 -Wall -DA=100");
    tcc_define_symbol(state, "B", "10");
    CHECK(!tcc_compile_string(state, "extern int base; int first(void) { return base + A + B + second(); }"));
    CHECK(has(messages, "<string>:1: warning: ") && has(messages, "'second'"));
    tcc_undefine_symbol(state, "B");
    tcc_define_symbol(state, "B", NULL);
    write_file("second.c", "#include <math.h>\n#include <own.h>\nint second(void) { return B + cbrt(zero); }");
    write_file("own.h", "static volatile double zero;");
    CHECK(tcc_add_include_path(state, ".") == 0 && tcc_add_file(state, "second.c") == 0);
    CHECK(tcc_add_symbol(state, "base", &base) == 0 && tcc_add_library(state, "m") == 0);
    CHECK(tcc_relocate(state, TCC_RELOCATE_AUTO) == 0);
    CHECK(call(tcc_get_symbol(state, "first")) == 1111 && !tcc_get_symbol(state, "absent"));
    tcc_list_symbols(state, &found, find);
    CHECK(found == tcc_get_symbol(state, "second"));
    tcc_delete(state);
}

static void code_in_the_hosts_memory_outlives_the_state(void) {
    TCCState *state = start();
    CHECK(tcc_compile_string(state, "int n = 41; int f(void) { return ++n; }") == 0);
    int size = tcc_relocate(state, NULL);
    CHECK(size > 0);
    void *memory = aligned_alloc(4096, (size + 8191) / 4096 * 4096);
    CHECK(tcc_relocate(state, memory) == 0);
    void *f = tcc_get_symbol(state, "f");
    tcc_delete(state);
    CHECK(call(f) == 42);
}

static void errors_go_to_the_function(void) {
    TCCState *state = start();
    CHECK(tcc_compile_string(state, "\nint x = y;") == -1 && has(messages, "<string>:2: error: "));
    CHECK(tcc_add_library(state, "absent") == -1 && tcc_add_file(state, "absent.c") == -1);
    tcc_delete(state);
    state = start();
    CHECK(tcc_compile_string(state, "int g(void); int f(void) { return g(); }") == 0);
    CHECK(tcc_relocate(state, TCC_RELOCATE_AUTO) == -1 && has(messages, "undefined symbol 'g'"));
#ifndef REAL_LIBTCC
    CHECK(tcc_relocate(state) == -1);
#endif
    tcc_delete(state);
}

int main(int argc, char **argv) {
    sources_are_linked_at_the_end();
    code_in_the_hosts_memory_outlives_the_state();
    errors_go_to_the_function();

    TCCState *state = start();
    CHECK(tcc_compile_string(state, "int main(int argc, char **argv) { return argc + (**argv == '.'); }") == 0);
    CHECK(tcc_run(state, argc, argv) == 2);
    tcc_delete(state);

#ifndef REAL_LIBTCC
    state = start();
    CHECK(tcc_set_output_type(state, TCC_OUTPUT_EXE) == -1 && tcc_output_file(state, "a") == -1);
    CHECK(tcc_compile_string(state, "struct a { int a; }; struct b { struct a; int b; };") == -1);
    CHECK(tcc_set_options(state, "-nostdlib -g -x c -fno-builtin -Wp,-DNONE=0 -B dir -bt 10 -lz") == 0);
    CHECK(tcc_compile_string_file(state, "#include <tcclib.h>\nFILE *file; long adler32(); int f(void) { return adler32(NONE, 0, 0); }", "f.c") == 0);
    CHECK(tcc_relocate(state) == 0 && call(tcc_get_symbol(state, "f")) == 1);
    CHECK(tcc_set_options(state, "-funsigned-char") == -1 && tcc_relocate(state) == -1);
    tcc_delete(state);
#endif
    return 0;
}
