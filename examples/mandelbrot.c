#!/usr/bin/env hotc
// Draws the Mandelbrot set. An argument sets the width: hotc examples/mandelbrot.c 120
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    double re, im;
} Point;

static int steps_to_escape(Point c, int limit) {
    Point z = {0, 0};
    int steps = 0;
    while (steps < limit && z.re * z.re + z.im * z.im <= 4) {
        z = (Point){z.re * z.re - z.im * z.im + c.re, 2 * z.re * z.im + c.im};
        steps++;
    }
    return steps;
}

int main(int argc, char **argv) {
    static const char shades[] = "   ..,,::;;--==++**%%##@";
    int width = argc > 1 ? atoi(argv[1]) : 72, height = width / 3;
    for (int row = 0; row <= height; row++) {
        for (int column = 0; column < width; column++) {
            Point c = {-2.2 + 3.0 * column / width, -1.2 + 2.4 * row / height};
            putchar(shades[steps_to_escape(c, sizeof shades - 2)]);
        }
        putchar('\n');
    }
}
