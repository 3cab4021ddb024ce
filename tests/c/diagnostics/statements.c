struct point { int x, y; };

void statements(int n, double d, struct point s) {
    if (s) {} // error: a condition must be a number or a pointer
    while (s) {} // error: a condition must be a number or a pointer
    break; // error: 'break' must be inside a loop or a switch
    case 1:; // error: must be inside a switch
    switch (d) {} // error: a switch needs an integer
    switch (n) {
    case n: // error: not an integer constant
    case 1 ... 5:
    case 3: // error: duplicate case value 3
        continue; // error: 'continue' must be inside a loop
    default:
    default:; // error: already has a 'default' label
    }
}

void jumps(int n) {
    goto past; // error: cannot jump into the scope of a variably modified type
    int array[n];
past:
    goto inside; // error: cannot jump into a statement expression
    ({ inside:; });
    switch (n) {
        int other[n];
    case 1:; // error: cannot jump into the scope of a variably modified type
    }
}
