/* The host's backtraces and exceptions pass through a script's frames, and gdb is told of them. */
#include <dlfcn.h>
#include <execinfo.h>
#include <hotc.h>

#include "check.h"

static int depth(void) {
    void *frames[64];
    return backtrace(frames, 64);
}

static int leave(void) {
#ifdef __cplusplus
    throw 7;
#endif
    return 7;
}

int main(void) {
    hotc_options *options = hotc_options_new();
    hotc_options_debug_info(options, 1);
    hotc_context *context = hotc_new(options);
    hotc_options_free(options);
    CHECK(!hotc_compile_string(context, "a.c", "int through(int (*f)(void)) { return f(); }", NULL));
    int (*through)(int (*)(void)) = (int (*)(int (*)(void)))hotc_get_function(context, "through", NULL);
    CHECK(through(depth) > depth());
#ifdef __cplusplus
    try { through(leave); CHECK(0); } catch (int thrown) { CHECK(thrown == 7); }
#else
    CHECK(through(leave) == 7);
#endif

    /* The third word of gdb's descriptor starts the list of symbol files. */
    void **descriptor = (void **)dlsym(dlopen(NULL, RTLD_LAZY), "__jit_debug_descriptor");
    CHECK(descriptor && descriptor[2]);
    hotc_free(context);
    return 0;
}
