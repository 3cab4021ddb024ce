#include <errno.h>
#include <hotc.h>
#include <pthread.h>

#include "check.h"

static hotc_report *report;

/* Whether a call has failed with this status and message. It frees the report. */
static int failed(hotc_status actual, hotc_status expected, const char *message) {
    int result = actual == expected && report->status == expected && has(report->text, message);
    hotc_report_free(report);
    return result;
}

static int call(hotc_context *context, const char *name) {
    return ((int (*)(void))hotc_get_function(context, name, NULL))();
}

static int seven(void) { return 7; }
static int number = 30;

static void *resolve(void *user, const char *name) { return strcmp(name, "resolved") ? NULL : user; }

static void symbols(void) {
    hotc_context *context = hotc_new(NULL);
    hotc_define_function(context, "seven", (hotc_function)seven);
    hotc_define_variable(context, "number", &number);
    hotc_set_resolver(context, resolve, &number);
    hotc_define_header(context, "host.h", "int seven(void), abs(int); extern int number, resolved;");
    CHECK(hotc_compile_string(context, "a.c",
        "#include <host.h>\nint own = 5; int f(void) { return seven() + number + resolved + abs(-own); }\n"
        "__attribute__((destructor)) void end(void) { number++; }", &report) == HOTC_OK && !report);
    CHECK(call(context, "f") == 72);
    *(int *)hotc_get_variable(context, "own", NULL) = 6;
    CHECK(call(context, "f") == 73);
    CHECK(!hotc_get_function(context, "own", &report));
    CHECK(failed(report->status, HOTC_ERROR_NOT_FOUND, "it is a variable"));
    hotc_free(context);
    CHECK(number == 31);
}

static void diagnostics(void) {
    hotc_context *context = hotc_new(NULL);
    hotc_define_header(context, "bad.h", "#define GET missing\nint f(void) { return GET; }");
    CHECK(hotc_compile_string(context, "a.c", "\n#include \"bad.h\"", &report) == HOTC_ERROR_COMPILE);
    const hotc_diagnostic *first = report->diagnostics;
    CHECK(report->diagnostic_count == 1 && first->severity == HOTC_SEVERITY_ERROR && !first->warning);
    CHECK(has(first->message, "'missing'") && has(first->place.file, "bad.h"));
    CHECK(first->place.line == 2 && first->place.column == 22);
    CHECK(!strncmp(first->excerpt + first->token_start, "GET;", first->token_end - first->token_start));
    CHECK(first->include_count == 1 && first->includes[0].line == 2);
    CHECK(first->macro_count == 1 && !strcmp(first->macros[0].name, "GET"));
    hotc_report_free(report);

    CHECK(hotc_compile_string(context, "a.c", "int a[1] = {1, 2};", &report) == HOTC_OK);
    CHECK(report->status == HOTC_OK && !strcmp(report->diagnostics->warning, "excess-initializers"));
    hotc_report_free(report);
    CHECK(hotc_compile_string(context, "b.c", "int a = 1;", &report) == HOTC_ERROR_LINK);
    CHECK(report->diagnostics->note_count == 1 && has(report->diagnostics->notes->place.file, "a.c"));
    hotc_report_free(report);
    CHECK(failed(hotc_compile_file(context, "absent.c", &report), HOTC_ERROR_COMPILE, "absent.c"));
    CHECK(failed(hotc_add_library(context, "absent", &report), HOTC_ERROR_LINK, "libabsent.so"));
    hotc_free(context);
}

static int provide(void *user, const char *path, hotc_file *file) {
    if (!strcmp(path, "pack/locked.h")) return EACCES;
    if (strcmp(path, "pack/main.c")) return ENOENT;
    hotc_file_write(file, "#include <stdlib.h>\n", 20);
    hotc_file_write(file, user, strlen((char *)user));
    return 0;
}

static void options(void) {
    static char text[] = "int main(int argc, char **argv) { return argc * A + B + C * atoi(argv[1]); }";
    static char name[] = "name", four[] = "4";
    char *arguments[] = {name, four};
    int result = 0;
    hotc_options *options = hotc_options_new();
    hotc_cancellation *cancellation = hotc_cancellation_new();
    CHECK(hotc_options_parse(options, "-std=c11 -D 'A=(99 + 1)'", NULL) == HOTC_OK);
    CHECK(failed(hotc_options_parse(options, "-UA -fwhat", &report), HOTC_ERROR_USAGE, "'-fwhat'"));
    hotc_options_define(options, "B", NULL);
    hotc_options_define(options, "C", "10");
    hotc_options_include_path(options, "pack");
    hotc_options_file_provider(options, provide, text);
    hotc_options_system_headers(options, 0);
    hotc_options_process_symbols(options, 0);
    hotc_options_memory_limit(options, 4 << 20);
    hotc_options_cancellation(options, cancellation);
    hotc_context *context = hotc_new(options);
    CHECK(failed(hotc_set_options(context, options, &report), HOTC_ERROR_USAGE, "keeps its options"));
    hotc_options_free(options);

    hotc_cancel(cancellation);
    CHECK(hotc_compile_file(context, "pack/main.c", NULL) == HOTC_ERROR_CANCELLED);
    hotc_cancellation_reset(cancellation);
    hotc_cancellation_free(cancellation);
    CHECK(hotc_compile_string(context, "a.c", "char a[] = {[99999999] = 1};", NULL) == HOTC_ERROR_MEMORY_LIMIT);
    CHECK(failed(hotc_compile_string(context, "a.c", "#include <locked.h>", &report), HOTC_ERROR_COMPILE, "denied"));
    CHECK(failed(hotc_compile_file(context, "pack/main.c", &report), HOTC_ERROR_LINK, "'atoi'"));
    CHECK(hotc_add_library(context, "c", NULL) == HOTC_OK);
    CHECK(hotc_compile_file(context, "pack/main.c", NULL) == HOTC_OK);
    CHECK(hotc_run_main(context, 2, arguments, &result, NULL) == HOTC_OK && result == 241);
    hotc_free(context);
}

static void steps(void) {
    hotc_source sources[] = {{"a.c", "int g(void); int f(void) { return g() + 1; }"}, {"g.c", NULL}};
    hotc_context *context = hotc_new(NULL);
    write_file("g.c", "int h(void); int g(void) { return h() + 10; }");
    write_file("h.c", "int h(void) { return 100; }");
    CHECK(system("gcc -c h.c") == 0 && hotc_add_library_file(context, "h.o", NULL) == HOTC_OK);
    CHECK(hotc_check(NULL, sources, 2, NULL) == HOTC_OK);
    CHECK(hotc_compile(context, sources, 1, NULL) == HOTC_ERROR_LINK);
    CHECK(hotc_compile_unlinked(context, sources, 1, NULL) == HOTC_OK);
    CHECK(hotc_compile_unlinked(context, sources + 1, 1, NULL) == HOTC_OK);
    CHECK(hotc_link(context, NULL) == HOTC_OK && call(context, "f") == 111);
    CHECK(failed(hotc_unload(context, "g.c", &report), HOTC_ERROR_REFUSED, "'g'"));
    CHECK(hotc_unload(context, "a.c", NULL) == HOTC_OK && !hotc_get_function(context, "f", NULL));
    hotc_free(context);

    char *listing = hotc_emit(NULL, sources, HOTC_STAGE_ASSEMBLY, NULL);
    CHECK(has(listing, "call"));
    free(listing);
}

static void scripts_leave_the_compiler_alone(void) {
    hotc_options *options = hotc_options_new();
    hotc_options_process_symbols(options, 0);
    hotc_context *context = hotc_new(options);
    hotc_options_free(options);
    CHECK(failed(hotc_compile_string(context, "a.c", "#include <stdlib.h>\nvoid *f(void) { return malloc(1); }", &report),
                 HOTC_ERROR_LINK, "symbol 'malloc'"));
    CHECK(hotc_add_library(context, "m", NULL) == HOTC_OK);
    CHECK(!hotc_compile_string(context, "a.c", "#include <fenv.h>\ndouble _Complex z; int square(void) { return z * z; }\n"
        "int up(void) { return fesetround(FE_UPWARD); } int back(void) { return fesetround(FE_TONEAREST); }", NULL));
    CHECK(call(context, "up") == 0 && !hotc_compile_string(context, "b.c", "double third = 0.3;", NULL));
    CHECK(call(context, "back") == 0 && *(double *)hotc_get_variable(context, "third", NULL) == 0.3);
    hotc_free(context);
}

static void misuse(void) {
    hotc_context *context = hotc_new(NULL);
    CHECK(failed(hotc_compile_file(NULL, "a.c", &report), HOTC_ERROR_USAGE, "null"));
    CHECK(hotc_compile_string(context, "a.c", NULL, NULL) == HOTC_ERROR_USAGE);
    CHECK(hotc_compile(context, NULL, 1, NULL) == HOTC_ERROR_USAGE);
    CHECK(!hotc_get_function(context, NULL, NULL) && !hotc_get_variable(context, "\xff", NULL));
    CHECK(!hotc_emit(NULL, NULL, HOTC_STAGE_IR, NULL));
    hotc_define_header(context, NULL, NULL);
    hotc_options_define(NULL, "A", NULL);
    hotc_free(context);
    hotc_free(NULL);
    hotc_report_free(NULL);
}

static void *churn(void *unused) {
    for (int round = 0; round < 3; round++) {
        hotc_context *context = hotc_new(NULL);
        CHECK(hotc_compile_string(context, "a.c", "int f(void) { return }", NULL) == HOTC_ERROR_COMPILE);
        CHECK(!hotc_compile_string(context, "a.c", "_Thread_local int n; int f(void) { return ++n; }", NULL));
        CHECK(call(context, "f") == 1);
        hotc_free(context);
    }
    return unused;
}

int main(void) {
    pthread_t threads[8];
    CHECK(has(hotc_version(), "."));
    symbols();
    diagnostics();
    options();
    steps();
    scripts_leave_the_compiler_alone();
    misuse();
    for (int i = 0; i < 8; i++) CHECK(pthread_create(&threads[i], NULL, churn, NULL) == 0);
    for (int i = 0; i < 8; i++) pthread_join(threads[i], NULL);
    return 0;
}
