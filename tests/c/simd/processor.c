// flags: -march=native
#include <cpuid.h>
#include <x86intrin.h>

#include "../check.h"

int main(void) {
    unsigned a, b, c, d;
    CHECK(__get_cpuid_max(0, 0) >= 1);
    CHECK(!__get_cpuid(0x8FFFFFFF, &a, &b, &c, &d));
    CHECK(__get_cpuid(1, &a, &b, &c, &d) && (d & bit_SSE2));
    __builtin_cpu_init();
    CHECK(__builtin_cpu_supports("sse2"));
    CHECK(!__builtin_cpu_supports("popcnt") == !(c & bit_POPCNT));
    CHECK(!__builtin_cpu_supports("pclmul") == !(c & bit_PCLMUL));
    CHECK(!__builtin_cpu_supports("avx512f") || __builtin_cpu_supports("avx"));
#ifdef __AVX__
    CHECK((c & bit_AVX) && (_xgetbv(0) & 6) == 6);
#endif

    unsigned long long before = __rdtsc();
    CHECK(before != 0 && _rdtsc() >= before);
    if (__get_cpuid(0x80000001, &a, &b, &c, &d) && d >> 27 & 1) CHECK(__rdtscp(&a) >= before);
    return 0;
}
