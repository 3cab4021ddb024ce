#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include "../check.h"

static volatile sig_atomic_t received;
static sigjmp_buf escape;

static void note(int number) { received = number; }
static void leave(int number, siginfo_t *info, void *context) { siglongjmp(escape, info->si_signo); }

int main(void) {
    signal(SIGUSR1, note);
    CHECK(raise(SIGUSR1) == 0 && received == SIGUSR1);

    signal(SIGALRM, note);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 1000}, 0);
    while (received != SIGALRM) {}

    sigaction(SIGUSR2, &(struct sigaction){.sa_sigaction = leave, .sa_flags = SA_SIGINFO}, 0);
    if (sigsetjmp(escape, 1) == SIGUSR2) return 0;
    raise(SIGUSR2);
    return 1;
}
