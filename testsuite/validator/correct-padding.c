// Half-defined words are copied, passed, returned, selected, compared and written to a file.
// run: --dir=.
#include <stdio.h>
#include <stdlib.h>
struct mixed {
    char letter;
    short number;
    signed low : 5, unset : 9, high : 7;
    long long wide : 40, other : 3;
};
struct mixed make(int seed) {
    struct mixed made;
    made.letter = 'a', made.number = seed, made.low = -seed, made.high = seed, made.wide = seed;
    return made;
}
struct mixed bump(struct mixed value) {
    value.low++, value.high ^= 1, value.wide <<= 33;
    return value;
}
int same(struct mixed *a, struct mixed *b) { return a->low == b->low && a->high == b->high; }
int maybe(int has, int seed) {
    int value;
    if (has)
        value = seed * 3;
    for (int i = 0; i < seed; i++)
        if (has && value > 5)
            value--;
    return has ? value : 0;
}
volatile int three = 3;
int main(void) {
    struct mixed *copy = malloc(sizeof *copy), first = make(three), second = bump(first);
    *copy = three > 2 ? second : first;
    FILE *file = fopen("padded", "wb");
    int wrong = fwrite(copy, sizeof *copy, 1, file) != 1 || fclose(file);
    wrong |= copy->low != -2 || copy->high < 2 || copy->wide != 3LL << 33 || !same(copy, &second);
    free(copy);
    return wrong || maybe(three - 3, three) || maybe(three, three) != 6;
}
