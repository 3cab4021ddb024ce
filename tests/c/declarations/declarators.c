#include "../check.h"
#include "../has_type.h"

static int three[3] = {1, 2, 3};
static int (*rows(void))[3] { return &three; }
static int (*(*table[2])(void))[3] = {0, rows};
static int apply(int f(int), int (n)) { return f(n); }
static int sum(const int list[static const 2]) { return list[0] + list[1]; }
static int adjusted(int list[2], int grid[][3]) { return HAS_TYPE(&list, int **) && sizeof *grid == 12; }
typedef int Unary(int);
static Unary next;
static int (next)(register int n) { return n + 1; }
int by_length(int, int[*]);

int main(void) {
    long unsigned int long mixed = 0;
    int const static volatile typed = 1;
    signed plain = 0, *pointer = &plain, array[2], function(void);
    char *const *volatile restrict deep = 0;
    CHECK((*table[1]())[2] == 3 && sizeof table == 2 * sizeof(void *));
    CHECK(apply(next, 1) == 2 && sum(three) == 3 && adjusted(three, &three));
    CHECK(HAS_TYPE(mixed, unsigned long long) && HAS_TYPE(&typed, const volatile int *));
    CHECK(HAS_TYPE(pointer, int *) && sizeof array == 8 && HAS_TYPE(deep, char *const *));
    CHECK(sizeof(int *[3]) == 3 * sizeof(void *) && sizeof(int (*)[3]) == sizeof(void *) && sizeof(char([2])[5]) == 10);
    CHECK(HAS_TYPE(next, int (*)(const int)) && !HAS_TYPE(next, int (*)(long)));
    return 0;
}
