#include "../check.h"

int main(void) {
    char local[64];
    register char *stack __asm__("rsp"), *frame __asm__("rbp");
    CHECK(frame == __builtin_frame_address(0));
    CHECK(stack <= local && local < frame && frame - stack < 4096);
    return 0;
}
