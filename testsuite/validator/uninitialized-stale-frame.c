// What an earlier call left on the stack is no value.
// finds: fault uninitialized in visit < main
volatile int sink;
void visit(int sets) {
    volatile int local;
    if (sets)
        local = 1;
    if (local)
        sink = 1;
}
volatile int sets = 1;
int main(void) {
    visit(sets);
    visit(sets - FAULTY);
    return 0;
}
