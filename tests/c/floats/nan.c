/* A NaN is true as a condition, and unequal and unordered as a value and in a branch. */
#include <math.h>
#include "../check.h"

#define IS(truth, condition)                                   \
    do {                                                       \
        int value = (condition), taken = 0, not_taken = 0;     \
        if (condition) taken = 1;                              \
        if (!(condition)) not_taken = 1;                       \
        CHECK(value == truth && taken == truth && not_taken != truth); \
        CHECK(((condition) ? 5 : 6) == 6 - truth);             \
    } while (0)

#define UNORDERED(nan, one)                                                       \
    IS(0, nan == nan); IS(1, nan != nan); IS(0, nan < one); IS(0, nan <= one);    \
    IS(0, nan > one); IS(0, nan >= one); IS(0, one < nan); IS(0, one >= nan);     \
    IS(0, nan == 0); IS(0, !nan); IS(1, (_Bool)nan); IS(1, nan && one); IS(1, nan || 0); \
    IS(1, isunordered(nan, one)); IS(0, islessgreater(nan, one)); IS(0, isgreaterequal(nan, one))

#define WITH(T)                                          \
    do {                                                 \
        T nan = NAN, one = 1;                            \
        int rounds = 0;                                  \
        UNORDERED(nan, one);                             \
        CHECK(nan ? 1 : 0);                              \
        CHECK((nan < one ? nan : one) == 1 && isnan(one < nan ? one : nan)); \
        CHECK(isnan(nan * 0) && isnan(nan - nan) && signbit(-nan));          \
        while (nan) if (++rounds == 2) break;            \
        do if (++rounds == 4) break; while (nan);        \
        CHECK(rounds == 4);                              \
    } while (0)

int main(void) {
    WITH(float);
    WITH(double);
    WITH(long double);
    WITH(_Float128);
    UNORDERED(NAN, 1.0);
    return 0;
}
