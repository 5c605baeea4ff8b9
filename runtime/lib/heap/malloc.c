/* The standard allocation functions. */
#include <errno.h>
#include <internal/bits.h>
#include <internal/heap.h>
#include <internal/host.h>
#include <stdlib.h>
#include <string.h>

#define GUARDED UNLIKELY(__cpu0_host.check_heap)

static void *reported(void *memory) {
    if (UNLIKELY(!memory))
        errno = ENOMEM;
    return memory;
}

void *malloc(size_t size) {
    return reported(GUARDED ? __guarded_allocate(HEAP_ALIGNMENT, size) : __chunk_allocate(size));
}

void free(void *memory) {
    if (!memory)
        return;
    if (GUARDED)
        __guarded_free(memory);
    else
        __chunk_free(memory);
}

void *calloc(size_t count, size_t size) {
    u64 total = product(count, size);
    void *memory = high(total) ? reported(NULL) : malloc(total);
    return memory ? memset(memory, 0, total) : NULL;
}

void *realloc(void *memory, size_t size) {
    if (!memory)
        return malloc(size);
    if (size == 0) {
        free(memory);
        return NULL;
    }
    if (GUARDED)
        return reported(__guarded_reallocate(memory, size));
    if (__chunk_resize(memory, size))
        return memory;
    size_t old_size = __chunk_capacity(memory);
    void *moved = malloc(size);
    if (moved) {
        memcpy(moved, memory, size < old_size ? size : old_size);
        free(memory);
    }
    return moved;
}

static int is_power_of_two(size_t x) { return x && !(x & (x - 1)); }

void *aligned_alloc(size_t alignment, size_t size) {
    if (!is_power_of_two(alignment)) {
        errno = EINVAL;
        return NULL;
    }
    return reported((GUARDED ? __guarded_allocate : __chunk_allocate_aligned)(alignment, size));
}

int posix_memalign(void **result, size_t alignment, size_t size) {
    if (!is_power_of_two(alignment) || alignment < sizeof(void *))
        return EINVAL;
    void *memory = aligned_alloc(alignment, size);
    if (!memory)
        return ENOMEM;
    *result = memory;
    return 0;
}
