// finds: fault double-free in release < main
// says: only once
#include <stdlib.h>
void *volatile block;
void release(void) {
    free(block);
    block = FAULTY ? block : NULL;
}
int main(void) {
    block = malloc(1);
    release();
    release();
    return 0;
}
