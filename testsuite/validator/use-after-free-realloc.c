// An array that grows by one element moves now and then, however large it is.
// finds: fault use-after-free in get < main
#include <stdlib.h>
int get(volatile int *place) { return *place; }
int main(void) {
    int *array = calloc(1000, sizeof(int)), *volatile old = NULL;
    for (int count = 1001; count < 1300; count++) {
        array = realloc(array, count * sizeof(int));
        array[count - 1] = count;
        old = old ? old : array;
    }
    int value = get(FAULTY ? old : array);
    free(array);
    return value;
}
