/* Code runs on stacks that the program allocates, and switches between them. */
#include <ucontext.h>
#include "../check.h"

static ucontext_t consumer, producer;
static char stack[1 << 16];
static int produced;

static void squares(void) {
    for (int i = 1;; i++) produced = i * i, swapcontext(&producer, &consumer);
}

int main(void) {
    getcontext(&producer);
    producer.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&producer, squares, 0);
    int sum = 0;
    for (int i = 0; i < 4; i++) swapcontext(&consumer, &producer), sum += produced;
    CHECK(sum == 30);
    return 0;
}
