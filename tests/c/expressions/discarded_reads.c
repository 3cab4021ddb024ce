// A volatile or atomic object is read even if its value is not used.
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>

#include "../check.h"

static sigjmp_buf faulted;
static void on_fault(int signal) { siglongjmp(faulted, 1); }

#define READS(type) if (!sigsetjmp(faulted, 1)) { *(type *)forbidden; CHECK(!#type); }

struct Pair { int a, b; };

int main(void) {
    void *volatile forbidden = mmap(0, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    signal(SIGSEGV, on_fault);
    READS(volatile int)
    READS(volatile struct Pair)
    READS(volatile _Complex double)
    READS(_Atomic int)
    return 0;
}
