// flags: -fpermissive
#include "../check.h"

counter; // warning: 'int' is not implied

int main(void) {
    long number = &counter; // warning: pointer to integer conversion
    int *pointer = number; // warning: integer to pointer conversion
    char *bytes = pointer; // warning: incompatible pointer types
    char *copy = strdup("text"); // warning: call to undeclared function 'strdup'
    *bytes = 7;
    CHECK(counter == 7);
    CHECK(copy[3] == 't');
    CHECK(later(2) == 4); // warning: call to undeclared function 'later'
}

int later(int n) { return 2 * n; }
