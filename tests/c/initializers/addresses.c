/* Addresses in static initializers, of our own objects and of the C library's. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include "../check.h"

struct node { struct node *next; int values[3]; };
extern struct node second;
struct node first = {&second, {1, 2, 3}}, second = {&first};
static struct node ring = {&ring};
static int grid[2][3];

static int *member = &first.values[1], *decayed = first.values + 2, *backwards = &grid[1][2] - 4;
static int *commuted = 1 + *grid, *through_arrow = &(&first)->values[0], *chosen = 0 ? 0 : grid[1];
static char *bytes = (char *)&first + sizeof(void *), *inside_string = "hello" + 1, *indexed = &"hello"[4];
static size_t (*const length)(const char *) = strlen;
static struct { int (*function)(int); FILE **stream; } imported = {&abs, &stderr};
static struct __attribute__((packed)) { char tag; int *unaligned; } packed = {1, &first.values[2]};
static void *absolute = (int *)16 + 1;
static long distance = &grid[1][2] - &grid[1][0];

int main(void) {
    static int local = 5, *to_local = &local;
    static const char *name = __func__;
    CHECK(first.next->next == &first && ring.next == &ring);
    CHECK(*member == 2 && *decayed == 3 && backwards == &grid[0][1] && commuted == backwards);
    CHECK(*through_arrow == 1 && chosen == &grid[1][0] && bytes == (char *)first.values);
    CHECK(!strcmp(inside_string, "ello") && *indexed == 'o');
    CHECK(length == strlen && length("abc") == 3 && imported.function(-2) == 2 && *imported.stream == stderr);
    CHECK(*packed.unaligned == 3 && absolute == (void *)20 && distance == 2);
    CHECK(*to_local == 5 && name == __func__);
    return 0;
}
