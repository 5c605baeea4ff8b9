// What does the optimiser gain, and in which
// kind of stall? Try other levels and machines.
int a[200];

int main(void) {
    for (int i = 0; i < 200; i++)
        a[i] = (i * 73) & 255;
    for (int i = 1; i < 200; i++) {
        int key = a[i], j = i;
        for (; j > 0 && a[j - 1] > key; j--)
            a[j] = a[j - 1];
        a[j] = key;
    }
    return a[0];
}
