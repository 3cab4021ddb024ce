/* libtcc's side of the snippet benchmark. hotc's is bin/snippet.rs, which does the same. */
#include <libtcc.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

int main(int argc, char **argv) {
    if (argc != 3) return 2;
    int rounds = atoi(argv[2]), sum = 0;
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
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
    clock_gettime(CLOCK_MONOTONIC, &end);
    fprintf(stderr, "seconds in workload: %f\n", end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) * 1e-9);
    printf("%d\n", sum);
    return 0;
}
