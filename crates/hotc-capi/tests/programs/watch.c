#define _POSIX_C_SOURCE 200809L
#include <hotc.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

#define PATIENCE 60000

int main(void) {
    hotc_report *report;
    write_file("value.h", "#define VALUE 1");
    write_file("a.c", "#include \"value.h\"\nint run(void) { return VALUE; }");
    hotc_context *context = hotc_new(NULL);
    CHECK(hotc_compile_file(context, "a.c", NULL) == HOTC_OK);
    int (*run)(void) = (int (*)(void))hotc_get_function(context, "run", NULL);
    hotc_watcher *watcher = hotc_watcher_new(context, NULL);
    CHECK(watcher && hotc_watcher_poll(watcher, context, &report) == HOTC_OK && !report);

    write_file("value.h", "#define VALUE 2");
    CHECK(hotc_watcher_is_ready(watcher, PATIENCE) && run() == 1);
    CHECK(hotc_watcher_poll(watcher, context, &report) == HOTC_OK && run() == 2);
    CHECK(report->summary->source_count == 1);
    hotc_report_free(report);

    for (int is_repeat = 0; is_repeat <= 1; is_repeat++) {
        write_file("value.h", "#define VALUE missing");
        CHECK(hotc_watcher_wait(watcher, context, PATIENCE, &report) == HOTC_ERROR_COMPILE);
        CHECK(has(report->text, "'missing'") && hotc_watcher_is_repeat(watcher) == is_repeat);
        hotc_report_free(report);
    }
    hotc_watcher_retry(watcher);
    CHECK(hotc_watcher_wait(watcher, context, PATIENCE, NULL) == HOTC_ERROR_COMPILE && run() == 2);

    CHECK(hotc_watcher_poll(watcher, NULL, NULL) == HOTC_ERROR_USAGE && !hotc_watcher_new(NULL, NULL));
    int status;
    if (!fork()) {
        hotc_watcher_free(watcher);
        execlp("true", "true", (char *)NULL);
    }
    CHECK(wait(&status) > 0 && status == 0);
    hotc_watcher_free(watcher);
    hotc_free(context);
    return 0;
}
