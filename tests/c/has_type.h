/* Whether an expression has a type, once it is converted to a value. */
#define HAS_TYPE(expression, ...) _Generic((expression), __typeof__(__VA_ARGS__): 1, default: 0)
