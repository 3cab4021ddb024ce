/* The `main` of every program here. A program defines `workload`, which prints the same text under
   every correct compiler, and takes its size as the only argument. Size 0 returns at once, which
   measures the time from source to `main`. Figures that vary go to standard error. */
#pragma once
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void workload(int size);

#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define REQUIRE(condition) ((condition) ? (void)0 : fail(#condition))

static void fail(const char *why) {
    fprintf(stderr, "failed: %s\n", why);
    exit(1);
}

static uint64_t random_state = 1;

static inline uint32_t random_bits(void) {
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(random_state >> 32);
}

static inline int random_below(int limit) { return (int)((uint64_t)random_bits() * limit >> 32); }

static inline float random_unit(void) { return (float)(int)(random_bits() >> 8) / 16777216.0f; }

/* Folds bytes into a running checksum, eight at a time to keep it a small part of any workload. */
static inline uint64_t digest(uint64_t sum, const void *data, size_t size) {
    const unsigned char *bytes = data;
    size_t i = 0;
    for (; i + 8 <= size; i += 8) {
        uint64_t word;
        memcpy(&word, bytes + i, 8);
        sum = ((sum << 5 | sum >> 59) ^ word) * 0x9e3779b97f4a7c15u;
    }
    for (; i < size; i++) sum = sum * 257 + bytes[i];
    return sum;
}

static inline void print_digest(const char *label, uint64_t sum) {
    printf("%s %016llx\n", label, (unsigned long long)sum);
}

static double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

/* Unlike getrusage, this leaves out what the process held before its exec. */
static long peak_kilobytes(void) {
    FILE *status = fopen("/proc/self/status", "r");
    char line[256];
    long peak = 0;
    REQUIRE(status);
    while (fgets(line, sizeof line, status)) sscanf(line, "VmHWM: %ld", &peak);
    fclose(status);
    return peak;
}

int main(int argc, char **argv) {
    int size = argc > 1 ? atoi(argv[1]) : 1;
    if (size <= 0) return 0;
    fprintf(stderr, "kilobytes at main: %ld\n", peak_kilobytes());
    double start = seconds_now();
    workload(size);
    fprintf(stderr, "seconds in workload: %.6f\n", seconds_now() - start);
    return 0;
}
