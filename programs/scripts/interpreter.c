/* An interpreter loop: a stack machine with tagged values runs Collatz walks and a float series. */
#include "../driver.h"

typedef enum {
    PUSH, LOAD, STORE, POP, ADD, MULTIPLY, DIVIDE, REMAINDER, LESS, TO_REAL, JUMP, JUMP_UNLESS, CALL, RETURN, HALT
} Op;

typedef struct {
    enum { INTEGER, REAL } tag;
    union { int64_t integer; double real; };
} Value;

typedef struct { uint8_t op; int32_t operand; } Instruction;
typedef struct { const Instruction *resume; Value *base; } Frame;

static Instruction code[128];
static int code_length;

static inline Value integer(int64_t n) { return (Value){INTEGER, .integer = n}; }
static inline Value real(double x) { return (Value){REAL, .real = x}; }
static inline double as_real(Value v) { return v.tag == REAL ? v.real : (double)v.integer; }

#define ARITHMETIC(operator)                                      \
    top--;                                                        \
    top[-1] = top[-1].tag == INTEGER && top->tag == INTEGER       \
                  ? integer(top[-1].integer operator top->integer) \
                  : real(as_real(top[-1]) operator as_real(*top))

static Value execute(const Instruction *next) {
    Value stack[64], *base = stack, *top = stack;
    Frame frames[8], *frame = frames;
    for (;;) {
        Instruction now = *next++;
        switch (now.op) {
        case PUSH: *top++ = integer(now.operand); break;
        case LOAD: *top++ = base[now.operand]; break;
        case STORE: base[now.operand] = *--top; break;
        case POP: top--; break;
        case ADD: ARITHMETIC(+); break;
        case MULTIPLY: ARITHMETIC(*); break;
        case DIVIDE: ARITHMETIC(/); break;
        case REMAINDER: top--; top[-1].integer %= top->integer; break;
        case LESS: top--; top[-1] = integer(as_real(top[-1]) < as_real(*top)); break;
        case TO_REAL: top[-1] = real(as_real(top[-1])); break;
        case JUMP: next = code + now.operand; break;
        case JUMP_UNLESS: if (!(--top)->integer) next = code + now.operand; break;
        case CALL:
            *frame++ = (Frame){next, base};
            base = top - 1;
            next = code + now.operand;
            break;
        case RETURN:
            *base = top[-1];
            top = base + 1;
            frame--;
            next = frame->resume;
            base = frame->base;
            break;
        case HALT: return top[-1];
        default: fail("bad instruction");
        }
    }
}

static int emit(Op op, int operand) {
    code[code_length] = (Instruction){op, operand};
    return code_length++;
}

static void land(int jump) { code[jump].operand = code_length; }
static void apply(int local, Op op, int constant) { emit(LOAD, local), emit(PUSH, constant), emit(op, 0); }
static void increment(int local) { apply(local, ADD, 1), emit(STORE, local); }

/* steps(n): how long the Collatz walk from n is. */
static int emit_steps(void) {
    enum { N, STEPS };
    int entry = emit(PUSH, 0), loop = emit(PUSH, 1);
    emit(LOAD, N), emit(LESS, 0);
    int done = emit(JUMP_UNLESS, 0);
    increment(STEPS);
    apply(N, REMAINDER, 2);
    int even = emit(JUMP_UNLESS, 0);
    apply(N, MULTIPLY, 3), emit(STORE, N), increment(N), emit(JUMP, loop);
    land(even);
    apply(N, DIVIDE, 2), emit(STORE, N), emit(JUMP, loop);
    land(done);
    emit(RETURN, 0);
    return entry;
}

/* The sum of steps(i) / i below the limit. */
static int emit_series(int steps, int limit) {
    enum { I, SUM };
    int entry = emit(PUSH, 1);
    emit(PUSH, 0);
    int loop = code_length;
    apply(I, LESS, limit);
    int done = emit(JUMP_UNLESS, 0);
    emit(LOAD, I), emit(CALL, steps), emit(TO_REAL, 0), emit(LOAD, I), emit(DIVIDE, 0);
    emit(LOAD, SUM), emit(ADD, 0), emit(STORE, SUM), increment(I), emit(JUMP, loop);
    land(done);
    emit(HALT, 0);
    return entry;
}

static void workload(int size) {
    printf("%.9f\n", as_real(execute(code + emit_series(emit_steps(), 1000 * size))));
}
