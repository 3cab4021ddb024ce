/* The snippet benchmark through hotc.h. bin/snippet.rs does the same in Rust. */
#include <hotc.h>
#include <stdio.h>
#include <stdlib.h>

#include "now.h"

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    int rounds = atoi(argv[2]), sum = 0;
    double start = now();
    for (int round = 0; round < rounds; round++) {
        hotc_context *context = hotc_new(NULL);
        if (hotc_compile_string(context, "snippet.c", argv[1], NULL) != HOTC_OK) return 1;
        int (*snippet)(int) = (int (*)(int))hotc_get_function(context, "snippet", NULL);
        sum += snippet(round % 10);
        hotc_free(context);
    }
    fprintf(stderr, "seconds in workload: %f\n", now() - start);
    printf("%d\n", sum);
    return 0;
}
