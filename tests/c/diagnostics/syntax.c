/* Each mistake is reported once, and what follows it is still checked. */
int first(int n) {
    n = n + ; // error: expected an expression
    n = (n + 1; // error: expected ')'
    n = 1 // error: expected ';' after this
    int list[] = {1, 2 3}; // error: expected '}'
    if (n { n++; } // error: expected ')'
    else n--; // error: this 'else' has no 'if'
    n = @; // error: stray '@'
    do n++; until (n); // error: expected 'while'
    return missing; // error: undeclared identifier 'missing'
}

struct broken {
    int a b; // error: expected ';'
    int fine;
};
int second(struct broken *b) { return b->fine; }

struct unfinished { int a; } // error: expected ';' after this
int third;

} // error: expected a declaration
int 5th; // error: expected a name
int last(void) { return 0; // error: the file ends after this
