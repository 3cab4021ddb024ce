int first(int x) {
    if (x) {
        return 1;
}

int second(void) { return 2; } // error: a function defined inside another
int third(void) { return 3; }
