int absent(void);
int never_called(void);
extern int missing;

int *pointer = &missing; // error: undefined symbol 'missing'

int main(void) {
    return absent(); // error: undefined symbol 'absent'
}
