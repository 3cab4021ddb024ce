struct Bits { int field : 3; } bits;
typeof(bits.field) copy; // error: 'typeof' cannot be applied to a bit-field
void fine(int rows, int grid[*][*]);
void defined(int grid[*][*]) {} // error: '[*]' is allowed only in a prototype
void local(void) { int row[*]; } // error: '[*]' is allowed only in a prototype
_Atomic(const int) constant; // error: needs an unqualified type
void aligned(_Alignas(8) int x); // error: cannot be used on a parameter
enum { LAST = 0x7fffffffffffffff, PAST }; // error: does not fit any signed type
int chosen = _Generic(1, void: 1, default: 2); // error: needs a complete type
int one(int);
int one() { return 0; } // error: number of parameters does not match
static int hidden __attribute__((weak)); // error: cannot be weak
constexpr int *pointer = &chosen; // error: must be null
constexpr volatile int changing = 1; // error: cannot be volatile
extern constexpr int elsewhere = 1; // error: cannot be 'extern'
int ordered(void) { return nullptr < nullptr; } // error: invalid operands
int number(void) { return (int)nullptr; } // error: cannot cast
char wide[] = "\x100"; // warning: the escape '\x100' is out of range
char odd = '\q'; // warning: the escape '\q' is unknown
double huge = 1e999; // warning: too large for 'double'
void take(struct Later *later); // warning: declared in a parameter list
unsinged int typo; // error: unknown type name 'unsinged'
void start(void) __attribute__((aligned(8192))); // error: more than 4096 bytes is not supported
void placed(void) {}
void placed(void) __attribute__((aligned(64))); // error: after its definition is not supported
void unsized(int all[static]); // error: 'static' needs a length
_Noreturn int stays; // warning: only a function can be 'noreturn'
struct Unknown *unknown;
void discards(int which) {
    *unknown; // error: incomplete type 'struct Unknown'
    (void)*unknown; // error: incomplete type 'struct Unknown'
    which = (*unknown, 1); // error: incomplete type 'struct Unknown'
    for (; which; *unknown) {} // error: incomplete type 'struct Unknown'
}
void (*hook)(void) __attribute__((section(".init_array"))); // error: section '.init_array' is not supported
extern int __start_set[] __attribute__((weak));
int *first = __start_set; // error: the bounds of a section
