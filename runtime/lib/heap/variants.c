/* Other ways to ask for what malloc.c does. */
#include <errno.h>
#include <internal/bits.h>
#include <malloc.h>

/* As with glibc, an alignment that is no power of two is rounded up to one. */
void *memalign(size_t alignment, size_t size) {
    size_t power = 1;
    while (power && power < alignment)
        power *= 2;
    return aligned_alloc(power, size);
}

void *reallocarray(void *memory, size_t count, size_t size) {
    if (!high(product(count, size)))
        return realloc(memory, count * size);
    errno = ENOMEM;
    return NULL;
}

void free_sized(void *memory, size_t size) { (void)size, free(memory); }

void free_aligned_sized(void *memory, size_t alignment, size_t size) {
    (void)alignment, (void)size, free(memory);
}
