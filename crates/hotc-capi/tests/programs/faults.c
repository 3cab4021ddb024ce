/* It crashes on purpose, so: no valgrind. */
#define _POSIX_C_SOURCE 200809L
#include <hotc.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static const char SCRIPT[] =
    "#include <assert.h>\n#include <stdlib.h>\n#line 1\n"
    "int *target, zero;\n"
    "int fetch(void) { return *target; }\n"
    "int outer(void) { return fetch() + 1; }\n"
    "int divide(void) { return 1 / zero; }\n"
    "int insist(void) { assert(zero > 0); return 1; }\n"
    "int leave(void) { exit(3); }\n"
    "int dive(void) { return dive() + 1; }\n"
    "int spin(void) { for (;;); }\n";

static hotc_context *context;
static hotc_report *report;

typedef struct { int (*function)(void); int result; } job;

static void run(void *user) { ((job *)user)->result = ((job *)user)->function(); }

static job job_of(const char *name) {
    job result = {(int (*)(void))hotc_get_function(context, name, NULL), -1};
    return result;
}

static const hotc_fault *fault_of(const char *name) {
    job work = job_of(name);
    hotc_report_free(report);
    CHECK(hotc_guard(run, &work, &report) == HOTC_ERROR_FAULT && work.result == 0);
    return report->fault;
}

static void guarded_calls(void) {
    const hotc_fault *fault = fault_of("outer");
    CHECK(fault->cause == HOTC_CAUSE_NULL_POINTER && has(report->text, "in fetch at a.c:2"));
    CHECK(fault->call_count == 2 && !strcmp(fault->calls[1].function, "outer"));
    CHECK(!strcmp(fault->calls[1].place.file, "a.c") && fault->calls[1].place.line == 3);
    CHECK(fault_of("divide")->cause == HOTC_CAUSE_DIVISION);
    CHECK(!strcmp(fault_of("insist")->detail, "zero > 0"));
    CHECK(fault_of("leave")->exit_status == 3);
    CHECK(fault_of("dive")->cause == HOTC_CAUSE_STACK_OVERFLOW);

    int **target = (int **)hotc_get_variable(context, "target", NULL), four = 4;
    *target = (int *)0x7000000000;
    CHECK(fault_of("outer")->address == *target);
    hotc_report_free(report);
    job work = job_of("outer");
    *target = &four;
    CHECK(hotc_guard(run, &work, &report) == HOTC_OK && !report && work.result == 5);
    *target = NULL;
    CHECK(hotc_guard(NULL, NULL, NULL) == HOTC_ERROR_USAGE);
}

static void *interrupt(void *interrupter) {
    while (!hotc_interrupt((hotc_interrupter *)interrupter)) sched_yield();
    return NULL;
}

static void interruption(void) {
    hotc_interrupter *interrupter = hotc_interrupter_new();
    job work = job_of("spin");
    pthread_t thread;
    CHECK(!hotc_interrupt(interrupter) && !pthread_create(&thread, NULL, interrupt, interrupter));
    CHECK(hotc_interrupter_guard(interrupter, run, &work, &report) == HOTC_ERROR_FAULT);
    CHECK(report->fault->cause == HOTC_CAUSE_INTERRUPTED && !pthread_join(thread, NULL));
    hotc_report_free(report);
    hotc_interrupter_free(interrupter);
}

static void last_words(void *pipe_end, const hotc_report *crash) {
    CHECK(write(*(int *)pipe_end, crash->fault->calls[0].function, 6) == 6);
}

static void fatal_crashes(void) {
    int ends[2], status;
    char name[7] = "";
    CHECK(!pipe(ends));
    if (!fork()) {
        struct rlimit no_core = {0, 0};
        setrlimit(RLIMIT_CORE, &no_core);
        hotc_on_crash(last_words, &ends[1]);
        _exit(job_of("divide").function());
    }
    CHECK(wait(&status) > 0 && WIFSIGNALED(status) && WTERMSIG(status) == SIGFPE);
    close(ends[1]);
    CHECK(read(ends[0], name, 6) == 6 && !strcmp(name, "divide"));
}

static void count_crash(void *count, const hotc_report *crash) {
    *(int *)count += crash->fault->cause == HOTC_CAUSE_NULL_POINTER;
}

int main(void) {
    struct sigaction action;
    context = hotc_new(NULL);
    CHECK(hotc_compile_string(context, "a.c", SCRIPT, NULL) == HOTC_OK);
    CHECK(!sigaction(SIGSEGV, NULL, &action) && action.sa_handler == SIG_DFL);
    fatal_crashes();
    guarded_calls();
    interruption();

    int crashes = 0;
    hotc_supervise(count_crash, &crashes);
    CHECK(job_of("outer").function() == 0 && crashes == 1);
    hotc_free(context);
    return 0;
}
