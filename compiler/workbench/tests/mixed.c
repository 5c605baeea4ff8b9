/* Reaches much of the compiler and the library: loops, a switch, 64-bit and floating arithmetic,
   the heap, a call through a pointer and formatted output. */
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 200 };

static int compare(const void *left, const void *right) {
    unsigned long long a = *(const unsigned long long *)left, b = *(const unsigned long long *)right;
    return (a > b) - (a < b);
}

int main(void) {
    unsigned long long *numbers = malloc(COUNT * sizeof *numbers), state = 1;
    for (int i = 0; i < COUNT; i++)
        numbers[i] = state = state * 6364136223846793005ull + 1442695040888963407ull;
    qsort(numbers, COUNT, sizeof *numbers, compare);
    double mixed = 0.1;
    for (int i = 0; i < COUNT; i++)
        switch (numbers[i] % 5) {
        case 0: mixed += i; break;
        case 1: mixed *= 1.01; break;
        case 2: mixed -= 0.25f; break;
        case 3: mixed /= 3; break;
        default: mixed = -mixed;
        }
    printf("%llu %.9g\n", numbers[COUNT / 2], mixed);
    free(numbers);
}
