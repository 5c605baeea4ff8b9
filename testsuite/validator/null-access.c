// The frames are of every kind: with a frame pointer, larger than 32 KiB, and left by a jump table.
// finds: fault null-access in get < choose < large < variable < main
int get(int *pointer) { return pointer[1]; }
int choose(int which, int *pointer) {
    switch (which) {
    case 0: return 5;
    case 1: return get(pointer) + 1;
    case 2: return get(pointer) * 3;
    case 3: return get(pointer) - 7;
    case 4: return get(pointer) ^ 9;
    case 5: return get(pointer) << 2;
    case 6: return get(pointer) | 8;
    }
    return 0;
}
int large(int *pointer) {
    volatile int room[20000];
    room[19999] = 2;
    return choose(room[19999], pointer) + room[19999];
}
int variable(int count, int *pointer) {
    volatile char room[count];
    room[0] = 2;
    return large(pointer) - room[0];
}
int pair[2];
volatile int count = 100;
int main(void) { return variable(count, FAULTY ? 0 : pair) != 0; }
