/* What can fault must not run before something that keeps the program from reaching it. */
#include <stdint.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

typedef uint32_t __attribute__((may_alias)) word;

struct { char tag; char data[8]; } packet = {1, {2, 3, 4, 5}};

APART uint32_t word_if_aligned(int is_aligned) {
    if (is_aligned)
        return *(word *)packet.data + 1;
    return 0;
}

int input[4] = {' ', 1}, lines;

APART void skip(int c) {
    if (c == ' ')
        exit(0);
}

APART int divide_after_inner_loop(int *next, int count, int dividend, int divisor) {
    int sum = 0;
    for (int i = 0; i < count; i++) {
        for (;;) {
            int c = *next++;
            if (c == '\n')
                lines++;
            if (c > ' ')
                break;
            skip(c);
            if (c == '\t')
                next++;
        }
        sum += dividend / divisor;
    }
    return sum;
}

int main(void) {
    char *volatile data = packet.data;
    volatile int zero = 0, three = 3;
    volatile uint32_t unused = word_if_aligned((uintptr_t)data % 4 == 0);
    return divide_after_inner_loop(input, three, three, zero) | 1;
}
