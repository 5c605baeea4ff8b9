// The block is not handed out again at once.
// finds: fault use-after-free in get < main
// says: and freed at main
#include <stdlib.h>
int get(volatile int *place) { return *place; }
int main(void) {
    int *volatile old = calloc(1, sizeof(int));
    free(old);
    int *new = calloc(1, sizeof(int));
    int value = get(FAULTY ? old : new);
    free(new);
    return value;
}
