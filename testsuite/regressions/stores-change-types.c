/* A store may give allocated memory a new type, so it never passes an access of another type. */
#include <stdlib.h>

#define APART __attribute__((noinline))

APART void store_twice(int *word, short *half, int a, int b) {
    *word = a * b;
    *half = 3;
}

APART int load_then_store(int *words, short *half, int a, int b) {
    int old = words[a * b];
    *half = 3;
    return old;
}

APART void borrow(int *word, short *half) {
    int old = *word;
    *half = 3;
    *word = old;
}

APART void store_in_turn(int *word, short *halves, int count) {
    for (int i = 0; i < count; i++) {
        *word = i;
        halves[i >> 8] = 3;
    }
}

APART void store_products(int *word, short *half, const int *factors, int count) {
    for (int i = 0; i < count; i++) {
        word[i >> 8] = factors[i] * count;
        half[i >> 8] = 3;
    }
}

static volatile int zero;

int main(void) {
    void *memory = malloc(sizeof(int));
    volatile int *word = memory;
    volatile short *half = memory;

    store_twice(memory, memory, 300 + zero, 300 + zero);
    if (*half != 3)
        return 1;
    *word = 77;
    if (load_then_store(memory, memory, zero, 5 + zero) != 77)
        return 2;
    *word = 77;
    borrow(memory, memory);
    if (*word != 77)
        return 3;
    store_in_turn(memory, memory, 9 + zero);
    if (*half != 3)
        return 4;
    store_products(memory, memory, (int[]){1, 2, 3, 4}, 4 + zero);
    if (*half != 3)
        return 5;
    free(memory);
    return 0;
}
