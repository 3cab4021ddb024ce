#include <stdlib.h>
#include <string.h>
#include "../check.h"

struct entry { const char *name; double weight; };

static int by_value(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
static int by_name(const void *a, const void *b) { return strcmp(((const struct entry *)a)->name, ((const struct entry *)b)->name); }

int main(void) {
    int list[100];
    struct entry entries[] = {{"c", 3}, {"a", 1}, {"b", 2}};
    char words[][4] = {"two", "one"};
    for (int i = 0; i < 100; i++) list[i] = i * 37 % 100;
    qsort(list, 100, sizeof *list, by_value);
    for (int i = 0; i < 100; i++) CHECK(list[i] == i);
    CHECK(bsearch(&(int){42}, list, 100, sizeof *list, by_value) == list + 42);
    qsort(entries, 3, sizeof *entries, by_name);
    CHECK(entries[0].weight == 1 && entries[2].weight == 3);
    qsort(words, 2, sizeof *words, (int (*)(const void *, const void *))strcmp);
    CHECK(words[0][0] == 'o');
    return 0;
}
