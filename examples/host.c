/* A host in C that gives a script a function, calls it, reloads it, and shows its mistakes.

       cargo build --release
       cc examples/host.c $(PKG_CONFIG_PATH=pkgconfig pkg-config --cflags --libs hotc) && ./a.out */
#include <hotc.h>
#include <stdio.h>

static const char script[] =
    "#include <game.h>\n"
    "static int score;\n"
    "int play_turn(void) { host_log(\"score\", ++score); return score; }\n";

static const char edited[] =
    "#include <game.h>\n"
    "static long score;\n"
    "int play_turn(void) { host_log(\"score\", score *= 10); return score; }\n";

static void host_log(const char *event, int value) {
    printf("the script says: %s is %d\n", event, value);
}

/* Compiles the text, and shows its errors and warnings. */
static hotc_status compile(hotc_context *context, const char *name, const char *text) {
    hotc_report *report;
    hotc_status status = hotc_compile_string(context, name, text, &report);
    if (report) fputs(report->text, stdout);
    hotc_report_free(report);
    return status;
}

int main(void) {
    hotc_context *context = hotc_new(NULL);
    hotc_define_header(context, "game.h", "void host_log(const char *event, int value);");
    hotc_define_function(context, "host_log", (hotc_function)host_log);
    if (compile(context, "game.c", script) != HOTC_OK) return 1;

    int (*play_turn)(void) = (int (*)(void))hotc_get_function(context, "play_turn", NULL);
    play_turn();
    play_turn();

    /* A mistake is reported, and the program goes on. */
    compile(context, "bonus.c", "int bonus(void) { return 2 * scroe; }");
    play_turn();

    /* The old pointer runs the new code, and the score survives its change of type. */
    if (hotc_reload_string(context, "game.c", edited, NULL) != HOTC_OK) return 1;
    int score = play_turn();
    hotc_free(context);
    return score != 30;
}
