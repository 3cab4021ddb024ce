struct point { int x, y; };
struct list { int count; int items[]; };
int n, get(void);

int from_variable = n; // error: must be a constant
int from_call = get(); // error: must be a constant
int too_many[2] = {1, 2, 3}; // warning: excess elements
char too_long[2] = "abc"; // warning: the string is too long
int from_scalar[2] = 1; // error: must be a list in braces or a string literal
int from_string[] = "abc"; // error: cannot initialize 'int[]' with a literal of type 'char[4]'
int beyond[2] = {[2] = 1}; // error: out of bounds
int backwards[4] = {[3 ... 1] = 1}; // error: range is empty
int by_name[2] = {.x = 1}; // error: not a struct or a union
struct point by_index = {[0] = 1}; // error: not an array
struct point missing = {.z = 1}; // error: no member named 'z'
struct point from_number = 1; // error: incompatible types

void automatic(int length) {
    int local;
    static int *address = &local; // error: must be a constant
    int sized[length] = {1}; // error: can only be initialized with '{}'
    struct list list = {1, {2}}; // error: only a static object's flexible array member
    int picked[2] = {[length] = 1}; // error: not an integer constant
}
