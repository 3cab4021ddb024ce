struct options {
    int preserve;
    unsigned hotswap : 1;
};

static int twice(int preserve) {
    return 2 * preserve;
}

static int as_types(void) {
    typedef int preserve;
    typedef struct options hotswap;
    static preserve a = 3;
    hotswap b = {4}, *c = &b;
    return a + c->preserve;
}

static int as_labels(int n) {
preserve:
    if (n++ < 3) goto preserve;
    goto hotswap;
hotswap:
    return n;
}

static int as_locals(void) {
    static int preserve __attribute__((aligned(8))) = 5;
    unsigned hotswap = 2;
    preserve *= hotswap;
    return preserve;
}

int hotswap(void) {
    return 1;
}

long preserve[2] = {1, 2};

int main(void) {
    return twice(hotswap()) + as_types() + as_labels(0) + as_locals() + preserve[1] != 25;
}
