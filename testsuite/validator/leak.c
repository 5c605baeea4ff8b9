// A ring that a global reaches, even through the middle of a block, is no leak.
// finds: warning leak in make < main
// says: 2 blocks from this call, 16 bytes in all
#include <stdlib.h>
struct node {
    struct node *next;
    int value;
};
struct node *make(struct node *next) {
    struct node *node = malloc(sizeof *node);
    node->next = next;
    return node;
}
int *volatile kept;
int main(void) {
    struct node *last = make(NULL);
    last->next = make(last);
    kept = &last->value;
    if (FAULTY)
        kept = NULL;
    return 0;
}
