/* The invariant terms of a sum stand on both sides of the one that varies. */
int values[1000];
volatile int input;

int main(void) {
    int left = input, middle = input, right = input;
    for (int i = 0; i < 1000; i++)
        values[i] = left + values[i] + middle + right;
    return 0;
}
