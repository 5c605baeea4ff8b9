/* A switch only chooses among constants. */
volatile int total;

int main(void) {
    for (int i = 0; i < 10000; i++) {
        int length;
        switch (i & 7) {
        case 0: length = 31; break;
        case 1: length = 28; break;
        case 2: length = 17; break;
        case 3: length = 30; break;
        case 4: length = 12; break;
        case 5: length = 45; break;
        default: length = 3; break;
        }
        total += length;
    }
    return 0;
}
