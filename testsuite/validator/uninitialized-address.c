// realloc keeps what was defined, and defines nothing more.
// finds: fault uninitialized in look_up < main
// says: this address depends on a part of a heap block
#include <stdlib.h>
char table[256];
int look_up(unsigned char *key) { return table[*key]; }
int main(void) {
    unsigned char *keys = realloc(calloc(3, 1), 4);
    int found = look_up(keys + (FAULTY ? 3 : 2));
    free(keys);
    return found;
}
