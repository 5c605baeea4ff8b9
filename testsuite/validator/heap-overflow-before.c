// finds: fault heap-overflow in get < main
// says: 1 byte before a block of 4 bytes
#include <stdlib.h>
int get(volatile char *place) { return *place; }
int main(void) {
    char *bytes = calloc(4, 1);
    int first = get(bytes - FAULTY);
    free(bytes);
    return first;
}
