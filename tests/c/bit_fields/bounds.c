/* An access to a bit-field or a small struct touches no memory past the end of its object. */
#include <sys/mman.h>
#include <unistd.h>
#include "../check.h"

struct __attribute__((packed)) three { unsigned a : 3, b : 21; };
struct __attribute__((packed)) one { long long a : 5; };
struct floats { float x, y, z; };

static int sum(struct three t) { return t.a + t.b; }
static struct three load(struct three *t) { return *t; }
static float last(struct floats f) { return f.z; }

int main(void) {
    long page = sysconf(_SC_PAGESIZE);
    char *end = (char *)mmap(0, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + page;
    CHECK(mprotect(end, page, PROT_NONE) == 0);
    struct three *three = (struct three *)end - 1;
    three->a = 5, three->b = 0x1fffff, three->b--;
    *three = load(three);
    CHECK(three->a == 5 && three->b == 0x1ffffe && sum(*three) == 0x200003);
    struct one *one = (struct one *)end - 1;
    one->a = -3;
    CHECK(one->a == -3);
    struct floats *floats = (struct floats *)end - 1;
    floats->z = 2;
    CHECK(last(*floats) == 2);
    return 0;
}
