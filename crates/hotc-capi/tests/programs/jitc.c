#include <jitc.h>

#include "check.h"

#ifdef __cplusplus
extern "C" int host_twice(int);
#endif
int host_twice(int x) { return 2 * x; }

static int call(jitc_context_t *context, const char *name) {
    int (*function)(void);
    void *address = jitc_get(context, name);
    CHECK(address);
    memcpy(&function, &address, sizeof function);
    return function();
}

/* Whether the current error is this one, and is then gone. */
static int is_error(jitc_context_t *context, const char *message, const char *file, int row, int col) {
    jitc_error_t *error = jitc_get_error(context);
    int result = error && has(error->msg, message) && error->row == row && error->col == col
        && (file ? error->file && !strcmp(error->file, file) : !error->file);
    jitc_destroy_error(error);
    return result && !jitc_get_error(context);
}

static void errors(jitc_context_t *context) {
    char line[99] = "";
    CHECK(!jitc_get_error(context));
    CHECK(!jitc_parse(context, "\nint x = y;", "bad.c") && is_error(context, "'y'", "bad.c", 2, 9));
    CHECK(!jitc_parse(context, "int x = y;", NULL) && is_error(context, "'y'", NULL, 1, 9));
    CHECK(!jitc_parse_file(context, "absent.c") && is_error(context, "cannot read", "absent.c", 0, 0));
    CHECK(!jitc_reload_file(context, "absent.c") && is_error(context, "cannot read", "absent.c", 0, 0));
    CHECK(!jitc_get(context, "absent") && is_error(context, "'absent'", NULL, 0, 0));

    FILE *stream = tmpfile();
    jitc_report_error(context, stream);
    CHECK(ftell(stream) == 0 && !jitc_parse(context, "#error oops", "bad.c"));
    jitc_report_error(context, stream);
    rewind(stream);
    CHECK(has(fgets(line, sizeof line, stream), "oops") && !jitc_get_error(context));
    fclose(stream);
}

static void linking(jitc_context_t *context) {
    jitc_context_t *other = jitc_create_context();
    jitc_create_header(context, "host.h", "extern int host_twice(int);");
    CHECK(jitc_parse(context, "#include \"host.h\"\nint n = 4; int f(void) { return host_twice(n); }", NULL));
    CHECK(call(context, "f") == 8 && *(int *)jitc_get(context, "n") == 4);
    CHECK(!jitc_parse(context, "int n = 5;", "again.c") && is_error(context, "duplicate", NULL, 0, 0));

    CHECK(jitc_parse(other, "extern int n; int g(void) { return n; }", NULL));
    CHECK(!jitc_get(other, "g") && is_error(other, "undefined symbol 'n'", NULL, 0, 0));
    CHECK(jitc_parse(other, "int apart(void) { return 3; }", NULL) && call(other, "apart") == 3);
    CHECK(jitc_parse(other, "int g(void), n = 9; int h(void) { return g(); }", NULL) && call(other, "h") == 9);
    CHECK(jitc_parse(other, "int typo(void); int k(void) { return typo(); }", "k.c"));
    CHECK(jitc_parse(other, "int k(void) { return 1; }", "k.c") && call(other, "k") == 1);
    CHECK(jitc_parse(other, "int k(void) { return 2; }", "k.c") && call(other, "k") == 2);
    CHECK(!jitc_get_error(other) && !jitc_get(other, "absent"));
    jitc_destroy_context(other);
}

static void pieces(void) {
    jitc_context_t *c = jitc_create_context();
    CHECK(jitc_parse(c, "int typo(void); int bad(void) { return typo(); }", "bad.c"));
    CHECK(jitc_parse(c, "int rand(void); int g(void) { return rand(); }", NULL));
    CHECK(jitc_parse(c, "int rand(void) { return 4; } int k;", NULL) && call(c, "g") == 4);
    CHECK(!jitc_parse(c, "int bad;", "b.c") && is_error(c, "duplicate", NULL, 0, 0));
    CHECK(!jitc_parse(c, "int rand(void) { return 5; }", NULL) && jitc_get(c, "k"));
    CHECK(jitc_parse(c, "int g(void) { return 6; }", NULL) && call(c, "g") == 6);
    write_file("bad.c", "int bad(void) { return");
    CHECK(!jitc_reload_file(c, "bad.c"));
    CHECK(jitc_parse(c, "int typo(void) { return 9; }", NULL) && call(c, "bad") == 9);
    jitc_destroy_context(c);
}

static void reloading(jitc_context_t *context) {
    write_file("game.c", "preserve int score; const int step = 1; int turn(void) { return score += step; }");
    CHECK(jitc_parse_file(context, "game.c") && call(context, "turn") == 1);
    void *turn = jitc_get(context, "turn");
    write_file("game.c", "preserve int score; const int step = 10; int turn(void) { return score += step; }");
    CHECK(jitc_reload_file(context, "./game.c") && call(context, "turn") == 11);
    write_file("game.c", "int turn(void) {\n  return oops; }");
    CHECK(!jitc_reload_file(context, "game.c") && is_error(context, "'oops'", "game.c", 2, 10));
    CHECK(call(context, "turn") == 21 && jitc_get(context, "turn") == turn);
}

int main(void) {
    jitc_context_t *context = jitc_create_context();
    errors(context);
    linking(context);
    pieces();
    reloading(context);
    jitc_destroy_context(context);
    return 0;
}
