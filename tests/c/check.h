/* The one assertion that the C tests use. It includes nothing, so that a test sees only the
   headers that it names. */
#define CHECK(...)                                                                  \
    ((__VA_ARGS__) ? (void)0                                                        \
                   : (__builtin_printf("%s:%d: failed: %s\n", __FILE__, __LINE__,   \
                                       #__VA_ARGS__),                               \
                      __builtin_exit(1)))
