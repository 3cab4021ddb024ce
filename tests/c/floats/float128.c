#define _GNU_SOURCE
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include "../check.h"
#include "../has_type.h"

static _Float128 mean(_Float128 a, double b, _Float128 c) { return (a + b + c) / 3; }
static const _Float128 third = 1.0f128 / 3;

int main(void) {
    _Float128 one = 1, tiny = 0x1p-112f128;
    char text[50];
    CHECK(sizeof one == 16 && _Alignof(_Float128) == 16);
    CHECK(one + tiny > one && one + tiny / 2 == one && (long double)(one + tiny) == 1);
    CHECK(third == one / 3 && third != 1.0L / 3 && mean(1, 2, 6) == 3);
    CHECK(HAS_TYPE(one + 1.0L, _Float128) && HAS_TYPE(1.0f32, _Float32) && HAS_TYPE(1.0f64, _Float64));
    CHECK(sizeof(_Float32x) == 8 && sizeof(_Float64x) == 16 && !HAS_TYPE(1.0f, _Float32));
    CHECK(sqrtf128(one * 9) == 3 && fabsf128(-one) == 1 && strtof128("0.1", NULL) == 0.1f128);
    strfromf128(text, sizeof text, "%.30f", third);
    CHECK(strcmp(text, "0.333333333333333333333333333333") == 0);
    return 0;
}
