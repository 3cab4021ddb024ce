/* Calls a one-line function through hotc.h: gcc's own, a script's, or a script's under a guard. */
#include <hotc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "now.h"

static int native(int n) { return n + 1; }

static int (*volatile step)(int) = native;

static void take_step(void *total) { *(int *)total = step(*(int *)total); }

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    int rounds = atoi(argv[2]), total = 0;
    hotc_context *context = hotc_new(NULL);
    if (hotc_compile_string(context, "step.c", "int step(int n) { return n + 1; }", NULL) != HOTC_OK) return 1;
    if (strcmp(argv[1], "native")) step = (int (*)(int))hotc_get_function(context, "step", NULL);

    double start = now();
    if (strcmp(argv[1], "guarded"))
        for (int round = 0; round < rounds; round++) total = step(total);
    else
        for (int round = 0; round < rounds; round++) hotc_guard(take_step, &total, NULL);
    fprintf(stderr, "seconds in workload: %f\n", now() - start);
    printf("%d\n", total);
    hotc_free(context);
    return 0;
}
