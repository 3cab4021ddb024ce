#define _GNU_SOURCE
#include <netinet/in.h>
#include <sys/socket.h>
#include "../check.h"

typedef union { int *number; const char *text; } Either __attribute__((transparent_union));
union __attribute__((transparent_union)) tagged { long *wide; void *any; };

static int first_byte(Either either) { return either.text ? *either.text : -1; }
static int is_set(union tagged tagged) { return tagged.any != 0; }

int main(void) {
    int n = 5;
    struct sockaddr_in address;
    socklen_t length = sizeof address;
    CHECK(first_byte(&n) == 5 && first_byte("a") == 'a' && first_byte(0) == -1 && first_byte((Either){&n}) == 5);
    CHECK(is_set(&length));
    CHECK(getsockname(-1, &address, &length) == -1);
    return 0;
}
