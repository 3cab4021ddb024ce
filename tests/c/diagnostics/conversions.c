struct point { int x, y; };
void take(int *, ...);
void none(void);

int *convert(int n, long *l, const int *c, struct point s) {
    int *p = n; // error: integer to pointer conversion initializing 'int *' with 'int'
    n = p; // error: pointer to integer conversion assigning to 'int' from 'int *'
    p = l; // error: incompatible pointer types assigning to 'int *' from 'long *'
    p = c; // warning: qualifiers are discarded
    n = s; // error: incompatible types assigning to 'int' from 'struct point'
    p = 1.5; // error: incompatible types
    n = none(); // error: incompatible types assigning to 'int' from 'void'
    take(l); // error: passing 'long *' to a parameter of type 'int *'
    take(); // error: too few arguments: expected at least 1, have 0
    none(1); // error: too many arguments
    take(p, none()); // error: argument has incomplete type 'void'
    if (n)
        return; // error: should return a value
    return n; // error: returning 'int' from a function with result type 'int *'
}

void procedure(void) {
    return 1; // error: a void function should not return a value
}
