/* Sets hotc's build of side.c against gcc's. Each disagreement is a line on standard error. */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "side.h"

const Side *gcc_side(void), *hotc_side(void);

static int disagreements;

static void compare_layouts(void) {
    static Fact by_gcc[10000], by_hotc[10000];
    gcc_side()->measure(by_gcc);
    hotc_side()->measure(by_hotc);
    for (int i = 0; by_gcc[i].text; i++)
        if (by_gcc[i].value != by_hotc[i].value) {
            fprintf(stderr, "%s: %lu, not %lu\n", by_gcc[i].text, by_hotc[i].value, by_gcc[i].value);
            disagreements++;
        }
}

/* Makes the call in a process of its own, which a wrong one may wreck, and gives its status. */
static int attempt(const Call *from, const Call *to) {
    int status = -1;
    pid_t child = fork();
    if (child == 0) {
        from->caller(to->callee);
        _Exit(0);
    }
    waitpid(child, &status, 0);
    return status;
}

static void compare_call(const char *direction, const Call *from, const Call *to) {
    int status = attempt(from, to), place = WEXITSTATUS(status) - WRONG_RESULT;
    if (status == 0) return;
    fprintf(stderr, "%s, %s: ", direction, from->text);
    if (!WIFEXITED(status)) fprintf(stderr, "signal %d\n", WTERMSIG(status));
    else if (place == 0) fprintf(stderr, "wrong result\n");
    else fprintf(stderr, "wrong argument %d\n", place);
    disagreements++;
}

int main(void) {
    compare_layouts();
    int compared = 0, skipped = 0;
    for (const Call *gcc = gcc_side()->calls, *hotc = hotc_side()->calls; gcc->text; gcc++, hotc++) {
        /* In a few corners gcc's callers and callees disagree, and then there is no oracle. */
        if (attempt(gcc, gcc) != 0) {
            skipped++;
            continue;
        }
        compare_call("hotc calls gcc", hotc, gcc);
        compare_call("gcc calls hotc", gcc, hotc);
        compare_call("hotc calls hotc", hotc, hotc);
        compared++;
    }
    if (skipped) fprintf(stderr, "gcc disagrees with itself on %d signatures\n", skipped);
    puts(disagreements == 0 && compared > 9 * skipped ? "agreed" : "disagreed");
}
