// run: --memory=1M
// finds: fault stack-overflow in descend < descend < descend < descend < descend < main
volatile int depth = FAULTY ? 5 : 3;
int descend(int left) {
    volatile char room[220000];
    room[0] = 0;
    return left > 1 ? descend(left - 1) + room[0] : 0;
}
int main(void) { return descend(depth) != 0; }
