/* A local table lacks `static`. */
volatile int total;

__attribute__((noinline)) int days_in(int month) {
    int days[12] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return days[month];
}

int main(void) {
    for (int i = 0; i < 10000; i++)
        total += days_in(i & 7);
    return 0;
}
