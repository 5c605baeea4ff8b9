// finds: fault heap-overflow in put < main
// says: at offset 4 in a block of 6 bytes that was allocated at main
#include <stdlib.h>
void put(volatile int *place) { *place = 1; }
int main(void) {
    int *words = malloc(FAULTY ? 6 : 8);
    put(words + 1);
    free(words);
    return 0;
}
