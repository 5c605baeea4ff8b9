// The warning comes once, however often the instruction runs.
// finds: warning misaligned in get < main
int get(volatile int *pointer) { return *pointer; }
int words[2];
volatile int offset = FAULTY ? 2 : 4;
int main(void) { return get((int *)((char *)words + offset)) != get((int *)((char *)words + offset)); }
