/* The allocator's two layers: chunks, and the guarded blocks that the validator asks for. */
#pragma once
#include <internal/common.h>

enum { HEAP_ALIGNMENT = 8 };

/* lib/heap/chunks.c. An allocation that fails returns null and leaves errno alone. */
void *__chunk_allocate(size_t size);
void *__chunk_allocate_aligned(size_t alignment, size_t size);
void __chunk_free(void *memory);
size_t __chunk_capacity(void *memory);
int __chunk_resize(void *memory, size_t size); /* In place; 0 if that cannot be done. */

/* lib/heap/guarded.c */
void *__guarded_allocate(size_t alignment, size_t size);
void __guarded_free(void *memory);
void *__guarded_reallocate(void *memory, size_t size);
