// flags: -std=gnu89
int use(void) { return half(3.0) + later(1) + (nothing(), 0); }
double half(double x) { return x / 2; } // error: conflicting types for 'half'
int later(int x) { return x; }
void nothing(void) {}
