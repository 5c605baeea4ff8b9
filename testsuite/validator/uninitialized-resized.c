// A block that grows in place keeps its bytes, and the new ones hold nothing.
// finds: fault uninitialized in test < main
#include <stdlib.h>
volatile int sink;
void test(volatile char *place) {
    if (*place)
        sink = 1;
}
int main(void) {
    char *block = realloc(realloc(realloc(calloc(1000, 1), 1000), 990), 1000);
    test(block + 989 + FAULTY);
    free(block);
    return 0;
}
