struct point { int x, y; unsigned flag : 1; };
struct fixed { const int id; };
struct opaque;
void nothing(void);

void operands(struct point s, struct point *p, struct opaque *o, double d, int *i, long *l) {
    s + 1; // error: invalid operands to '+': 'struct point' and 'int'
    d % 2; // error: invalid operands to '%'
    d << 1; // error: invalid operands to '<<'
    i + i; // error: invalid operands to '+'
    i - l; // error: invalid operands to '-'
    i * 2; // error: invalid operands to '*'
    i < d; // error: invalid operands to '<'
    o + 1; // error: pointer to incomplete type 'struct opaque'
    ~d; // error: to unary '~'
    -i; // error: to unary '-'
    !s; // error: to unary '!'
    *d; // error: indirection needs a pointer
    d[0]; // error: is not an array or a pointer
    i[d]; // error: array subscript must be an integer
    d(); // error: is not a function
    nothing() + 1; // error: invalid operands to '+': 'void' and 'int'
    s && 1; // error: a condition must be a number or a pointer
    d ? s : 1; // error: invalid operands to '?:'
    d ? i : l; // error: type mismatch in '?:'
    i == l; // warning: distinct pointer types
    i == 1; // warning: between a pointer and an integer
    s.z; // error: no member named 'z' in 'struct point'
    p.x; // error: member access needs a struct or a union
    s->x; // error: '->' needs a pointer
    o->x; // error: incomplete type 'struct opaque'
    (struct point)1; // error: cannot cast 'int' to 'struct point'
    (double)i; // error: cannot cast 'int *' to 'double'
    sizeof *o; // error: 'sizeof' of incomplete type
    sizeof s.flag; // error: a bit-field has no size
    _Generic(d, int: 0); // error: no association for 'double'
    _Generic(0, int: 0, signed: 1); // error: already has this association
}

void targets(struct point s, struct fixed f, const int c, const struct point *p) {
    int array[2];
    register int fast = 0;
    1 = 2; // error: is not assignable
    c = 2; // error: read-only object of type 'const int'
    p->x++; // error: read-only object
    f = f; // error: has a const member
    array = 0; // error: cannot assign to an array
    (fast + 1)++; // error: is not assignable
    (int)fast = 1; // error: is not assignable
    &1; // error: address of an rvalue
    &s.flag; // error: address of a bit-field
    &fast; // error: address of a register variable
}
