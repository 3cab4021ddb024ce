/* Float loops: a matrix product, heat diffusion, gravity and an escape-time fractal. */
#include <math.h>

#include "../driver.h"

enum { N = 96, BODIES = 64 };

static void multiply(int n, const float *a, const float *b, float *product) {
    memset(product, 0, n * n * sizeof *product);
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++) product[i * n + j] += a[i * n + k] * b[k * n + j];
}

static void diffuse(double from[N][N], double to[N][N]) {
    for (int y = 1; y < N - 1; y++)
        for (int x = 1; x < N - 1; x++)
            to[y][x] = 0.2 * (from[y][x] + from[y - 1][x] + from[y + 1][x] + from[y][x - 1] + from[y][x + 1]);
}

static struct { double place[3], speed[3], mass; } bodies[BODIES];

static void gravitate(double dt) {
    for (int i = 0; i < BODIES; i++)
        for (int j = 0; j < i; j++) {
            double gap[3], squared = 0.01;
            for (int k = 0; k < 3; k++) {
                gap[k] = bodies[j].place[k] - bodies[i].place[k];
                squared += gap[k] * gap[k];
            }
            double pull = dt / (squared * sqrt(squared));
            for (int k = 0; k < 3; k++) {
                bodies[i].speed[k] += gap[k] * pull * bodies[j].mass;
                bodies[j].speed[k] -= gap[k] * pull * bodies[i].mass;
            }
        }
    for (int i = 0; i < BODIES; i++)
        for (int k = 0; k < 3; k++) bodies[i].place[k] += bodies[i].speed[k] * dt;
}

static int escape_time(double real, double imaginary) {
    double x = 0, y = 0;
    int steps = 0;
    for (; steps < 100 && x * x + y * y < 4; steps++) {
        double next = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next;
    }
    return steps;
}

static void workload(int size) {
    static float a[N * N], b[N * N], product[N * N];
    static double heat[2][N][N];
    for (int i = 0; i < N * N; i++) {
        a[i] = random_unit();
        b[i] = random_unit();
        heat[0][i / N][i % N] = heat[1][i / N][i % N] = 1 + random_unit();
    }
    for (int i = 0; i < BODIES; i++) {
        bodies[i].mass = random_unit();
        for (int k = 0; k < 3; k++) bodies[i].place[k] = 10 * random_unit();
    }
    long steps = 0;
    for (int round = 0; round < size; round++) {
        for (int i = 0; i < 4; i++) {
            multiply(N, a, b, product);
            a[round % N] = product[round % N] / N;
        }
        for (int i = 0; i < 200; i++) diffuse(heat[i & 1], heat[~i & 1]);
        for (int i = 0; i < 100; i++) gravitate(0.001);
        for (int i = 0; i < 128 * 128; i++)
            steps += escape_time(i % 128 / 50.0 - 2 + round * 1e-4, i / 128 / 50.0 - 1.28);
    }
    print_digest("product", digest(0, product, sizeof product));
    print_digest("heat", digest(0, heat, sizeof heat));
    print_digest("bodies", digest(0, bodies, sizeof bodies));
    printf("%ld steps\n", steps);
}
