/* The warm-script benchmark through hotc.h. bin/reload.rs does the same in Rust, and times reloads
   too. */
#include <hotc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "now.h"

/* Copies a version to `path`, with its function named `name`. */
static void save(const char *version, const char *path, const char *name) {
    static const char head[] = "long probe(";
    char line[256];
    FILE *from = fopen(version, "r"), *to = fopen(path, "w");
    if (!from || !to) exit(1);
    while (fgets(line, sizeof line, from)) {
        if (strncmp(line, head, strlen(head))) fputs(line, to);
        else fprintf(to, "long %s(%s", name, line + strlen(head));
    }
    fclose(from);
    fclose(to);
}

int main(int argc, char **argv) {
    char folder[] = "/tmp/hotc-XXXXXX", name[32], path[64];
    if (argc != 4 || !mkdtemp(folder)) return 2;
    hotc_context *context = hotc_new(NULL);
    double seconds = 0;
    for (int round = 0; round <= atoi(argv[1]); round++) {
        sprintf(name, "probe%d", round);
        sprintf(path, "%s/%s.c", folder, name);
        save(argv[2 + round % 2], path, name);
        double start = now();
        if (hotc_compile_file(context, path, NULL) != HOTC_OK) return 1;
        long (*probe)(void) = (long (*)(void))hotc_get_function(context, name, NULL);
        if (round > 0) seconds += now() - start;
        printf("%ld\n", probe());
        remove(path);
    }
    fprintf(stderr, "seconds in workload: %f\n", seconds);
    return rmdir(folder);
}
