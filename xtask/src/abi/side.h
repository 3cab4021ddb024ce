/* What the generated side.c is written in, and what it offers to main.c. */
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

typedef void (*Function)(void);
typedef struct { const char *text; Function callee; void (*caller)(Function); } Call;
typedef struct { const char *text; unsigned long value; } Fact;

/* Both lists end with an entry that has no text. */
typedef struct { void (*measure)(Fact *); const Call *calls; } Side;

#define CALL(index) {text_##index, (Function)callee_##index, caller_##index}

/* No byte is 0x7f or 0xff, so no float is a NaN, which a promotion might change. */
static void scramble(void *object, size_t size, unsigned seed) {
    unsigned char *bytes = object;
    for (size_t i = 0; i < size; i++) {
        seed = (seed + 77) * 2654435761u;
        bytes[i] = (seed >> 12) % 127 | (seed >> 24 & 128);
    }
}

static int same_x87(const char *a, const char *b, size_t size) {
    return size == 0 || (memcmp(a, b, 10) == 0 && same_x87(a + 16, b + 16, size - 16));
}

static unsigned long image(const void *object, size_t size) {
    unsigned long sum = 0;
    for (size_t i = 0; i < size; i++) sum = sum * 257 + ((const unsigned char *)object)[i];
    return sum;
}

#define MAKE_BOOL(a) (*(char *)&(a) &= 1)
#define SAME_VALUE(a, b) ((a) == (b))
#define SAME_BYTES(a, b) (memcmp(&(a), &(b), sizeof(a)) == 0)
#define SAME_X87(a, b) same_x87((char *)&(a), (char *)&(b), sizeof(a))

#define MAKE(T, name, seed) T name; fill_##T(&name, seed)

/* A wrong value ends the process, with a status that tells which value it was. */
enum { WRONG_RESULT = 100 };
#define EXPECT(holds, seed) if (!(holds)) _Exit(WRONG_RESULT + seed)
#define EXPECT_VALUE(T, value, seed) { MAKE(T, right, seed); EXPECT(value == right, seed); }
#define EXPECT_OBJECT(T, value, seed) { MAKE(T, right, seed); T copy = value; EXPECT(same_##T(&copy, &right), seed); }

#define NAMED_FACT(name, ...) (next->text = name, next++->value = (unsigned long)(__VA_ARGS__))
#define FACT(...) NAMED_FACT(#__VA_ARGS__, __VA_ARGS__)
#define BIT_FIELD_FACTS(T, member)                                                  \
    {                                                                               \
        static T initialized = {.member = -3};                                      \
        NAMED_FACT("initializing " #T "." #member, image(&initialized, sizeof(T))); \
        MAKE(T, x, 5);                                                              \
        NAMED_FACT("reading " #T "." #member, x.member);                            \
        x.member = ~x.member;                                                       \
        NAMED_FACT("writing " #T "." #member, image(&x, sizeof x));                 \
    }
