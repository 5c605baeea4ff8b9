// finds: fault null-access in apply < main
int zero(void) { return 0; }
int (*volatile function)(void) = FAULTY ? 0 : zero;
int apply(void) { return function() + 1; }
int main(void) { return apply() - 1; }
