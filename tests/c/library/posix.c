#include <arpa/inet.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include "../check.h"

extern char **environ;
static int changed_in_child;

int main(int argc, char **argv, char **environment) {
    CHECK(argc >= 1 && argv[argc] == NULL && environment == environ);
    CHECK(getopt(3, (char *[]){"name", "-x", "value", NULL}, "x:") == 'x' && !strcmp(optarg, "value") && optind == 3);
    CHECK(htonl(0x01020304) == 0x04030201 && ntohs(argc << 8) == argc);

    int ends[2], status;
    struct stat about;
    CHECK(pipe(ends) == 0 && fstat(ends[0], &about) == 0 && S_ISFIFO(about.st_mode));
    pid_t child = fork();
    if (child == 0) _exit(++changed_in_child + write(ends[1], "hi", 2));
    CHECK(waitpid(child, &status, 0) == child && WEXITSTATUS(status) == 3 && !changed_in_child);

    fd_set ready;
    FD_ZERO(&ready);
    FD_SET(ends[0], &ready);
    CHECK(select(ends[0] + 1, &ready, NULL, NULL, NULL) == 1 && FD_ISSET(ends[0], &ready));

    /* The kernel reads and writes this struct, which is packed on x86-64. */
    struct epoll_event event = {EPOLLIN, {.u64 = 0x1122334455667788}}, seen;
    int poller = epoll_create1(0);
    CHECK(epoll_ctl(poller, EPOLL_CTL_ADD, ends[0], &event) == 0 && epoll_wait(poller, &seen, 1, 0) == 1);
    CHECK(seen.data.u64 == event.data.u64);
    return 0;
}
