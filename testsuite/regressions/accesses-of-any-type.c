/* Copies, unions and `may_alias` let memory be read as another type, however they are spelled. */
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))
#define BITS_OF_TWO 0x40000000

union both { int whole[4]; float real[4]; };
enum __attribute__((may_alias)) any { NOTHING, SOMETHING };
_Alignas(4) struct __attribute__((packed)) { char tag; int numbers[4]; } packed = {1, {1, 2, 3, 4}};

APART int copied_back(int *whole, float *real, void *bytes) {
    int copy;
    *whole = 1;
    *real = 2;
    memcpy(&copy, bytes, sizeof copy);
    memcpy(bytes, &copy, sizeof copy);
    return *whole;
}

APART int through_enumeration(enum any *any, float *real) {
    *any = SOMETHING;
    *real = 0;
    return *any;
}

APART int through_two_offsets(union both *both, int i, int j) {
    *(both->whole + i + 1) = 1;
    *(both->real + j + 1) = 2;
    return *(both->whole + i + 1);
}

int main(void) {
    void *volatile memory = malloc(sizeof(union both));
    volatile int zero = 0;
    if (copied_back(memory, memory, memory) != BITS_OF_TWO)
        return 1;
    if (through_enumeration(memory, memory) != NOTHING)
        return 2;
    if (through_two_offsets(memory, zero, zero) != BITS_OF_TWO)
        return 3;
    if (*(packed.numbers + zero + 1) != 2)
        return 4;
    free(memory);
    return 0;
}
