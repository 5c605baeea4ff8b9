/* These go a byte at a time and stop at the answer, so bytes beyond it may be undefined. */
#include <string.h>

int memcmp(const void *left, const void *right, size_t size) {
    const unsigned char *a = left, *b = right;
    for (const unsigned char *end = a + size; a != end; a++, b++)
        if (*a != *b)
            return *a - *b;
    return 0;
}

/* LLVM calls this for a memcmp() that is only compared with zero. */
int bcmp(const void *left, const void *right, size_t size) { return memcmp(left, right, size); }

void *memchr(const void *memory, int wanted, size_t size) {
    for (const unsigned char *at = memory; size; at++, size--)
        if (*at == (unsigned char)wanted)
            return (void *)at;
    return NULL;
}
