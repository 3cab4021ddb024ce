// gcc: it has all of these
_Decimal64 money; // error: the type '_Decimal64' is not supported
_BitInt(256) wide; // error: more than 128 bits is not supported
register int *pinned __asm__("r12"); // error: global register variable 'pinned' is not supported
__attribute__((ms_abi)) void foreign(void); // error: the attribute 'ms_abi' is not supported
__attribute__((no_such_thing)) int plain; // warning: unknown attribute 'no_such_thing'
__asm__("nop"); // error: assembly outside a function is not supported

void outer(int n) {
    void inner(void) {} // error: a function defined inside another is not supported
    struct { int items[n]; } s; // error: variably modified type 'int[*]' is not supported
}
void misnamed(void) { register int x __asm__("r=") = 1; __asm__("" : : "r"(x)); } // error: there is no register `r=`
