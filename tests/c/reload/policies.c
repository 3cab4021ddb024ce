// gcc: it does not know the policies
preserve int first = 1;
hotswap static int second = 2;
static preserve const int third = 3;
int hotswap *fourth = &second;
extern preserve int first;

int main(void) {
    hotswap static int fifth = 5;
    static int preserve sixth[2] = {6, 7};
    return first + second + third + *fourth + fifth + sixth[1] != 20;
}
