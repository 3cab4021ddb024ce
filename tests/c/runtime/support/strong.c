int overridden(void) { return 2; }
int overridden_value = 2;
__attribute__((weak)) int weak_elsewhere(void) { return -1; }

int alias(void);
extern int value_alias;
int through_aliases(void) { return alias() + value_alias + weak_elsewhere(); }
