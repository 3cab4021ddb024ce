/* The snippet benchmark through libtcc.h: the real one, and hotc's. bin/snippet.rs does the same. */
#include <libtcc.h>
#include <stdio.h>
#include <stdlib.h>

#include "now.h"

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    int rounds = atoi(argv[2]), sum = 0;
    double start = now();
    for (int round = 0; round < rounds; round++) {
        TCCState *state = tcc_new();
        /* The snippet needs no library, and looking for them is most of libtcc's time. */
        tcc_set_options(state, "-nostdlib");
        tcc_set_output_type(state, TCC_OUTPUT_MEMORY);
        if (tcc_compile_string(state, argv[1]) < 0 || tcc_relocate(state, TCC_RELOCATE_AUTO) < 0) return 1;
        int (*snippet)(int) = (int (*)(int))tcc_get_symbol(state, "snippet");
        sum += snippet(round % 10);
        tcc_delete(state);
    }
    fprintf(stderr, "seconds in workload: %f\n", now() - start);
    printf("%d\n", sum);
    return 0;
}
