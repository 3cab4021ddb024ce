/* What hotc cannot assemble, it names. */
void unknown(void) { __asm__("frobnicate"); } // error: the instruction `frobnicate` is not supported
void section(void) { __asm__(".pushsection .data"); } // error: the directive `.pushsection` is not supported
void by_name(void) { __asm__("call unknown"); } // error: `unknown` is not defined in this `asm` statement
void mismatch(long x) { __asm__("incl %0" : "+r"(x)); } // error: `incl` does not take these operands
void single_percent(void) { __asm__("inc %eax" : : : "rax"); } // error: a register is written with `%%`
void no_operand(int x) { __asm__("inc %3" : : "r"(x)); } // error: there is no operand 3
void no_name(int x) { __asm__("inc %[y]" : : [x] "r"(x)); } // error: there is no operand named `y`
void modifier(int x) { __asm__("inc %n0" : : "r"(x)); } // error: the modifier `n` is not supported on operand 0
void not_constant(int x) { __asm__("" : : "i"(x)); } // error: the constraint `i` of operand 0 does not fit its value
void too_large(void) { __asm__("" : : "I"(32)); } // error: the constraint `I` of operand 0 does not fit its value
void mmx(long x) { __asm__("" : : "y"(x)); } // error: the constraint `y` is not supported
void twice(int x, int y) { __asm__("" : : "a"(x), "a"(y)); } // error: finds no free register
void clobbered(int x) { __asm__("" : "=a"(x) : : "rax"); } // error: finds no free register
void no_output(int x) { __asm__("" : : "0"(x)); } // error: the constraint `0` matches no output
void no_register(void) { __asm__("" : : : "r16"); } // error: there is no register `r16`
void frame_pointer(void) { __asm__("" : : : "rbp"); } // error: `rbp` is the frame pointer
void stack_gap(double x) { __asm__("" : : "u"(x)); } // error: must fill its stack from the top
void absolute(void) { __asm__("mov %0, %%rax" : : "i"(unknown)); } // error: an address is no constant
void forged(void) { __asm__("call .Lhotc.symbol.99999"); } // error: cannot use this label or symbol
void mixed(void) { __asm__("mov (%rax,%ecx,4), %eax"); } // error: the base and the index of an address differ in size
