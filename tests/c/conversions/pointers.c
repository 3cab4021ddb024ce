// flags: -w
#include <stdint.h>
#include "../check.h"

static int answer(void) { return 42; }
static int target;
static intptr_t address = (intptr_t)&target + 4;

int main(void) {
    int n = 7, negative = -1;
    unsigned large = 0x80000000;
    void *any = &n, *high = (void *)0x100000000;
    void (*erased)(void) = (void (*)(void))answer;
    _Bool is_set = high;
    CHECK(*(int *)any == 7 && (int *)(uintptr_t)any == &n && any == &n);
    CHECK(((int (*)(void))erased)() == 42 && ((int (*)(void))(void *)answer)() == 42);
    CHECK(is_set && high && !(uint32_t)(uintptr_t)high);
    CHECK((intptr_t)(char *)negative == -1 && (uintptr_t)(char *)large == 0x80000000);
    CHECK((char *)address == (char *)&target + 4);
    return 0;
}
