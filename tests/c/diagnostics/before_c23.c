// flags: -std=c17
struct twice { int a; };
struct twice { int a; }; // error: redefinition of 'struct twice'
bool flag; // error: unknown type name 'bool'
void loop(void) {
    for (static int i = 0; i < 1; i++) {} // error: only automatic variables
}
