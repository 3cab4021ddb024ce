#include "../check.h"
#include "../has_type.h"

struct pair { int a, b; };

int main(void) {
    int yes = 1, n = 0, *p = &n, (*open)[] = 0, (*three)[3] = 0;
    const int *constant = p;
    void *any = p;
    struct pair x = {1, 2}, y = {3, 4};
    CHECK(HAS_TYPE(yes ? 1 : 2.0f, float) && HAS_TYPE(yes ? 'a' : 1ul, unsigned long));
    CHECK(HAS_TYPE(yes ? (char)1 : (char)2, int));
    CHECK((yes ? -1 : 0u) == 4294967295u && (yes ? 1 : 0.5) / 2 == 0.5);
    CHECK(HAS_TYPE(yes ? p : 0, int *) && HAS_TYPE(yes ? (void *)0 : p, int *));
    CHECK(HAS_TYPE(yes ? p : any, void *) && HAS_TYPE(yes ? constant : any, const void *));
    CHECK(HAS_TYPE(yes ? p : constant, const int *));
    CHECK(HAS_TYPE(yes ? (void *)(n * 0l) : p, void *) && HAS_TYPE(yes ? (void *)(3 * 0l) : p, int *));
    CHECK(sizeof *(yes ? open : three) == 3 * sizeof(int));
    CHECK(sizeof(yes ? "a" : "abc") == sizeof(char *));
    CHECK((yes ? x : y).b == 2 && (n ? x : y).a == 3);
    return 0;
}
