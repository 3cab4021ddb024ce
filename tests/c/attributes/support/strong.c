int by_pragma(void) { return 2; }
int by_attribute(void) { return 2; }
