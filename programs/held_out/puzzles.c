/* Integer algorithms: shortest paths with a heap, queens by backtracking, edit distance, and the
   digits of a factorial. */
#include "../samples.h"

enum { SIDE = 128 };

typedef struct { int cost; short x, y; } Step;

static Step heap[4 * SIDE * SIDE];
static int heap_size;

static void push(Step step) {
    int at = heap_size++;
    for (; at && heap[(at - 1) / 2].cost > step.cost; at = (at - 1) / 2) heap[at] = heap[(at - 1) / 2];
    heap[at] = step;
}

static Step pop(void) {
    Step best = heap[0], last = heap[--heap_size];
    int at = 0;
    for (int child; (child = 2 * at + 1) < heap_size; at = child) {
        child += child + 1 < heap_size && heap[child + 1].cost < heap[child].cost;
        if (last.cost <= heap[child].cost) break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return best;
}

static int cheapest_crossing(void) {
    static const signed char moves[4][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    static unsigned char toll[SIDE][SIDE];
    static int best[SIDE][SIDE];
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) toll[y][x] = 1 + random_below(9), best[y][x] = 1 << 30;
    for (push((Step){0, 0, 0}); heap_size;) {
        Step here = pop();
        for (int m = 0; m < 4; m++) {
            unsigned x = here.x + moves[m][0], y = here.y + moves[m][1];
            if (x < SIDE && y < SIDE && here.cost + toll[y][x] < best[y][x])
                push((Step){best[y][x] = here.cost + toll[y][x], x, y});
        }
    }
    return best[SIDE - 1][SIDE - 1];
}

static int queens(unsigned free_columns, unsigned left, unsigned right) {
    int ways = !free_columns;
    for (unsigned open = free_columns & ~(left | right); open; open &= open - 1) {
        unsigned column = open & -open;
        ways += queens(free_columns ^ column, (left | column) << 1, (right | column) >> 1);
    }
    return ways;
}

static int least(int a, int b) { return a < b ? a : b; }

static int edit_distance(const char *a, const char *b, int length) {
    int *row = malloc((length + 1) * sizeof *row);
    for (int j = 0; j <= length; j++) row[j] = j;
    for (int i = 1; i <= length; i++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            int above = row[j];
            row[j] = least(least(above, row[j - 1]) + 1, diagonal + (a[i - 1] != b[j - 1]));
            diagonal = above;
        }
    }
    int distance = row[length];
    free(row);
    return distance;
}

static uint64_t factorial_digits(int n) {
    static uint32_t limbs[1000];
    int used = 1;
    limbs[0] = 1;
    for (int factor = 2; factor <= n; factor++) {
        uint64_t carry = 0;
        for (int i = 0; i < used; i++, carry /= 1000000000) {
            carry += (uint64_t)limbs[i] * factor;
            limbs[i] = carry % 1000000000;
        }
        if (carry) limbs[used++] = carry;
    }
    return digest(0, limbs, used * sizeof *limbs);
}

static void workload(int size) {
    const char *text = sample_text(2000 + size);
    long tolls = 0, ways = 0, edits = 0;
    uint64_t digits = 0;
    for (int round = 0; round < size; round++) {
        tolls += cheapest_crossing();
        ways += queens((1u << (10 + round % 2)) - 1, 0, 0);
        edits += edit_distance(text, text + 1000 + round, 1000);
        digits += factorial_digits(2000 + round % 100);
    }
    printf("%ld tolls, %ld ways, %ld edits\n", tolls, ways, edits);
    print_digest("digits", digits);
}
