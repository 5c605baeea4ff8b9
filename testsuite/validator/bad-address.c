// finds: fault bad-address in get < main
int get(volatile int *pointer) { return *pointer; }
int main(void) {
    int local = 0;
    return get(FAULTY ? (int *)0x40000000 : &local) != 0;
}
