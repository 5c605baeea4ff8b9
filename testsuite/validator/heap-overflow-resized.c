// The room that realloc leaves to spare is no part of the block.
// finds: fault heap-overflow in get < main
// says: just past a block of 8192 bytes
#include <stdlib.h>
int get(volatile char *place) { return *place; }
int main(void) {
    char *block = realloc(realloc(calloc(9000, 1), 8200), 8192);
    int value = get(block + 8191 + FAULTY);
    free(block);
    return value;
}
