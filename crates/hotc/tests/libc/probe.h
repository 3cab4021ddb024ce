/* Logs what an expression or a type means, one line each. */
static char log_text[1 << 17], *log_end = log_text;

#define LOG(format, name, value) (log_end += sprintf(log_end, "%s: " format "\n", name, value))
#define KIND(x) _Generic((x), char: "char", unsigned char: "uchar", unsigned short: "ushort", \
    int: "int", unsigned: "uint", long: "long", unsigned long: "ulong", long long: "llong", \
    float: "float", double: "double", long double: "ldouble", float _Complex: "cfloat", \
    double _Complex: "cdouble", long double _Complex: "cldouble", char *: "string", \
    void *: "pointer", FILE *: "file", void (*)(int): "handler", default: "other")
#define TYPE_OF(x) LOG("%s", #x, KIND(x))
#define TEXT(x) LOG("%s", #x, x)

/* The last six bytes of a long double are padding. */
static void log_bytes(const char *name, const char *kind, const void *value, size_t size) {
    size_t at;
    LOG("%s", name, kind);
    log_end--;
    for (at = 0; at < size; at++)
        if (at % 16 < 10) log_end += sprintf(log_end, " %02x", ((const unsigned char *)value)[at]);
    *log_end++ = '\n';
}
#define VALUE(x) do { __auto_type value = (x); log_bytes(#x, KIND(value), &value, sizeof value); } while (0)

#define TYPE(T) do { T object; TEXT(#T); TYPE_OF(object); VALUE(sizeof(T)); VALUE(_Alignof(T)); } while (0)
#define FIELD(T, field) do { T object; TYPE_OF(object.field); VALUE(__builtin_offsetof(T, field)); } while (0)
