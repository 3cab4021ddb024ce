#include "../check.h"

static int run(const char *code) {
    static const void *const handlers[] = {&&halt, &&increment, &&twice};
    int value = 0;
    goto *handlers[(int)*code++];
increment:
    value++;
    goto *handlers[(int)*code++];
twice:
    value *= 2;
    goto *handlers[(int)*code++];
halt:
    return value;
}

static int by_offset(int which) {
    static const int offsets[] = {&&first - &&first, &&second - &&first};
    goto *(&&first + offsets[which]);
first:
    return 10;
second:
    return 20;
}

int main(void) {
    int rounds = 0;
    void *next;
    CHECK(run("\1\2\2\1\2") == 10 && run("") == 0 && by_offset(0) == 10 && by_offset(1) == 20);
again:
    next = ++rounds < 3 ? &&again : &&done;
    goto *next;
done:
    CHECK(rounds == 3 && next == &&done);
    return 0;
}
