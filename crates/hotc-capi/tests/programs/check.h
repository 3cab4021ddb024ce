/* What the test hosts share. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(x) ((x) ? (void)0 : (fprintf(stderr, "line %d: failed: %s\n", __LINE__, #x), exit(1)))

static inline int has(const char *text, const char *part) { return text && strstr(text, part); }

static inline void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    CHECK(file && fputs(text, file) >= 0 && fclose(file) == 0);
}
