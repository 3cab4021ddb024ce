struct point { int x, y; };
typedef unsigned long length;

int total;
double total; // error: conflicting types for 'total'
int twice = 1;
int twice = 2; // error: redefinition of 'twice'
typedef int length; // error: redefinition of 'length'
extern int shared;
static int shared; // error: follows one that is not static
static int hidden;
int hidden; // error: follows a static one
int per_thread;
extern _Thread_local int per_thread; // error: thread-local in one declaration
void once(void) {}
void once(void) {} // error: redefinition of 'once'
int takes(char);
int takes(); // error: conflicting types
enum { RED, RED }; // error: redefinition of 'RED'

lenght size; // error: unknown type name 'lenght'
point origin; // error: unknown type name 'point'
uint32_t bits; // error: unknown type name 'uint32_t'
untyped; // error: 'int' is not implied

void uses(struct point p, int a, int a) { // error: redefinition of 'a'
    int p; // error: redefinition of 'p'
    totl = 1; // error: use of undeclared identifier 'totl'
    totl = 2;
    puts("hello"); // error: call to undeclared function 'puts'
    goto nowhere; // error: use of undeclared label 'nowhere'
here:
here:; // error: redefinition of label 'here'
    __builtin_no_such_thing(); // error: '__builtin_no_such_thing' is not supported
}
