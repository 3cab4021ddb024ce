_Thread_local int shared = 7;
int read_shared(void) { return shared; }
