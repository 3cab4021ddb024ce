struct opaque;
int n;

void nothing; // error: incomplete type 'void'
struct opaque never; // error: incomplete type 'struct opaque'
struct opaque many[2]; // error: elements of incomplete type
int negative[-1]; // error: cannot be negative
int fractional[1.5]; // error: must be an integer
int variable[n]; // error: at file scope, and cannot have a variable length
int huge[1L << 62]; // error: is too large
int functions[2](void); // error: an array cannot hold functions
int returns_array(void)[2]; // error: a function cannot return 'int[2]'
void void_among(int, void); // error: 'void' must be the only parameter
void stored(static int); // error: no storage class but 'register'
int qualified[const 2]; // error: only in the first brackets of a parameter
static extern int both; // error: only one storage class
register int outside; // error: cannot be 'auto' or 'register'
inline int object; // error: cannot be inline
short long mixed; // error: invalid combination of type specifiers
unsigned double also; // error: invalid combination of type specifiers
restrict int plain; // error: 'restrict' needs a pointer
_Atomic(int[2]) atomic_array; // error: cannot be atomic
_Alignas(3) int odd; // error: must be a power of two
_Alignas(1) long loose; // error: cannot lower the alignment
typedef int initialized = 1; // error: cannot be initialized
constexpr int unset; // error: needs an initializer
constexpr unsigned char wrapped = 256; // error: cannot hold this value exactly
int; // warning: does not declare anything
_Static_assert(sizeof(int) == 2, "int is short"); // error: static assertion failed: int is short
_Static_assert(n, ""); // error: not an integer constant

struct fields {
    int a, a; // error: duplicate member 'a'
    struct opaque inner; // error: incomplete type 'struct opaque'
    int method(void); // error: cannot be a function
    float real : 3; // error: a bit-field cannot have type 'float'
    int wide : 33; // error: wider than its type
    int empty : 0; // error: cannot have width zero
    _Alignas(8) int aligned : 3; // error: '_Alignas' cannot be used
    static int kept; // error: not allowed here
    int flexible[]; // error: must be the last field
    int last;
};
struct fields { int other; }; // error: redefinition of 'struct fields'
union fields *wrong_kind; // error: already used for 'struct fields'
struct self { struct self inside; }; // error: incomplete type 'struct self'
struct only_flexible { int items[]; }; // error: needs another field before it
enum small : unsigned char { BIG = 256 }; // error: does not fit
enum empty {}; // error: at least one enumerator

void block(int length) {
    int unknown[]; // error: incomplete type 'int[]'
    static int fixed[length]; // error: is static, and cannot have a variable length
    extern int linked = 1; // error: cannot be initialized
    static void helper(void); // error: can only be 'extern'
    _Thread_local int own; // error: must be 'static' or 'extern'
}
