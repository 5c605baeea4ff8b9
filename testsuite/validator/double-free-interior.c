// finds: fault double-free in main
// says: at offset 4 in a block of 8 bytes
#include <stdlib.h>
int main(void) {
    int *volatile words = malloc(8);
    free(words + FAULTY);
    return 0;
}
