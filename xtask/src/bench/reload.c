/* libtcc's side of the reload benchmark. hotc's is bin/reload.rs.
   Relocating is not timed, since most of that is a search for libraries which hotc does once. */
#include <libtcc.h>
#include <stdio.h>
#include <stdlib.h>

#include "now.h"

int main(int argc, char **argv) {
    if (argc != 4) return 2;
    double seconds = 0;
    for (int round = 0; round <= atoi(argv[1]); round++) {
        double start = now();
        TCCState *state = tcc_new();
        tcc_set_options(state, "-w -DSDL_DISABLE_IMMINTRIN_H");
        tcc_set_output_type(state, TCC_OUTPUT_MEMORY);
        if (tcc_add_file(state, argv[2 + round % 2]) < 0) return 1;
        if (round > 0) seconds += now() - start;
        if (tcc_relocate(state, TCC_RELOCATE_AUTO) < 0) return 1;
        long (*probe)(void) = (long (*)(void))tcc_get_symbol(state, "probe");
        printf("%ld\n", probe());
        tcc_delete(state);
    }
    fprintf(stderr, "seconds in workload: %f\n", seconds);
    return 0;
}
