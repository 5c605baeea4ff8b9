// C11 7.22.3: live blocks never overlap, realloc() keeps contents, and freed memory comes back.
#include "check.h"
#include <errno.h>
#include <stdint.h>

static struct block {
    unsigned char *bytes;
    size_t size;
} blocks[64];

static void check_contents(int slot, size_t size) {
    for (size_t i = 0; i < size; i += i < 16 || size - i < 80 ? 1 : 61)
        CHECK(blocks[slot].bytes[i] == slot + 1);
}

static void churn(void) {
    for (int round = 0; round < 1500; round++) {
        int slot = rand() % COUNT(blocks), kind = rand() % 8;
        struct block *block = &blocks[slot];
        size_t size = 1 + rand() % (4 << rand() % 11), alignment = kind == 0 ? 16 << rand() % 6 : 8;
        check_contents(slot, block->size);
        if (kind >= 5) {
            CHECK(block->bytes = realloc(block->bytes, size));
            check_contents(slot, size < block->size ? size : block->size);
        } else {
            free(block->bytes);
            block->bytes = kind == 0   ? aligned_alloc(alignment, size)
                           : kind == 1 ? calloc(size, 1)
                                       : malloc(size);
            CHECK(block->bytes && (kind != 1 || (!block->bytes[0] && !block->bytes[size - 1])));
        }
        CHECK((uintptr_t)block->bytes % alignment == 0);
        memset(block->bytes, slot + 1, block->size = size);
    }
    for (size_t slot = 0; slot < COUNT(blocks); slot++)
        free(blocks[slot].bytes);
}

/* Allocates until memory runs out, frees it all, and returns how much that was. */
static size_t exhaust(size_t size) {
    void **chain = NULL;
    size_t total = 0;
    for (void **block; (block = malloc(size)); chain = block, total += size)
        *block = chain;
    CHECK(errno == ENOMEM);
    for (void **next; chain; chain = next) {
        next = *chain;
        free(chain);
    }
    return total;
}

int main(void) {
    churn();
    volatile size_t huge = SIZE_MAX;
    char *kept = strdup("kept"), *empty = malloc(0);
    CHECK(!malloc(huge) && !calloc(huge / 2 + 2, 2) && !realloc(kept, huge - 64) &&
          !strcmp(kept, "kept"));
    CHECK(empty && empty != kept && !aligned_alloc(24, 48));
    free(kept);
    free(empty);
    free(NULL);

    size_t total = exhaust(50000);
    CHECK(total > 8 << 20 && exhaust(total - total / 16) > 0);
}
