#include <stdlib.h>
#include "../check.h"

struct list { int length; short items[]; };
struct text { char tag; char letters[]; };
struct old { int length; int items[0]; };

static struct list three = {3, {1, 2, 3}}, neighbour = {9};
static struct text word = {1, "word"};

int main(void) {
    struct list *list = malloc(sizeof *list + 10 * sizeof *list->items);
    for (int i = 0; i < 10; i++) list->items[i] = i;
    *list = neighbour;
    CHECK(list->length == 9 && list->items[0] == 0 && list->items[9] == 9);
    CHECK(three.items[2] == 3 && sizeof three == 4 && neighbour.length == 9);
    CHECK(word.letters[3] == 'd' && word.letters[4] == 0);
    CHECK(sizeof(struct old) == 4 && sizeof((struct old *)0)->items == 0);
    free(list);
    return 0;
}
