/* The allocator: boundary tags (Knuth, TAOCP 2.5) with segregated free lists.

   The heap is a row of chunks, and above them unused memory from `top` on. A chunk starts with a
   word that holds its size and two flags. A free chunk also has list links, and repeats its size in
   its last word, so that the chunk after it can find it. Freeing merges at once: no free chunk
   touches another, or `top`. A bitmap of the lists that are not empty makes each operation take
   constant time, until memory runs out. */
#include <internal/bits.h>
#include <internal/heap.h>
#include <internal/host.h>

struct chunk {
    size_t tag;
    struct chunk *next, **link; /* While it is free. `link` points to what points to it. */
};

enum {
    IN_USE = 1,
    AFTER_FREE = 2,
    TAG_SIZE = sizeof(size_t),
    MIN_CHUNK = 16,
    MAX_REQUEST = 0x7fff0000,
    BINS = 128,
};

extern char __heap_start[];
char *__cpu0_break = __heap_start;

static struct chunk *top;
static struct chunk *bins[BINS];
static u32 occupied[BINS / 32];

INLINE size_t size_of(struct chunk *chunk) { return chunk->tag & -HEAP_ALIGNMENT; }
INLINE struct chunk *at(void *base, size_t offset) { return (void *)((size_t)base + offset); }
INLINE struct chunk *chunk_of(void *memory) { return at(memory, -TAG_SIZE); }
INLINE size_t *size_before(struct chunk *chunk) { return (size_t *)chunk - 1; }

INLINE size_t chunk_size_for(size_t request) {
    size_t size = (request + TAG_SIZE + HEAP_ALIGNMENT - 1) & -HEAP_ALIGNMENT;
    return size < MIN_CHUNK ? MIN_CHUNK : size;
}

/* Below 256 bytes each size has a bin. From there on, each power of two has four. */
INLINE unsigned bin_of(size_t size) {
    if (size < 256)
        return size / 8;
    int power = 31 - __builtin_clz(size);
    return 4 * power + (size >> (power - 2) & 3);
}

INLINE void add_free(struct chunk *chunk, size_t size) {
    unsigned bin = bin_of(size);
    chunk->tag = size;
    *size_before(at(chunk, size)) = size;
    at(chunk, size)->tag |= AFTER_FREE;
    chunk->link = &bins[bin];
    chunk->next = bins[bin];
    if (chunk->next)
        chunk->next->link = &chunk->next;
    bins[bin] = chunk;
    occupied[bin / 32] |= 1U << bin % 32;
}

INLINE void remove_free(struct chunk *chunk) {
    *chunk->link = chunk->next;
    size_t bin = ((size_t)chunk->link - (size_t)bins) / sizeof *bins;
    if (chunk->next)
        chunk->next->link = chunk->link;
    else if (bin < BINS)
        occupied[bin / 32] &= ~(1U << bin % 32);
}

/* Frees the `size` bytes from `chunk` on, which follow a chunk in use. */
static void release(struct chunk *chunk, size_t size) {
    struct chunk *after = at(chunk, size);
    if (after == top) {
        top = chunk;
        return;
    }
    if (!(after->tag & IN_USE)) {
        remove_free(after);
        size += size_of(after);
    }
    add_free(chunk, size);
}

/* Cuts a chunk in use down to `size`, if the rest is worth having. */
INLINE void trim(struct chunk *chunk, size_t size) {
    size_t spare = size_of(chunk) - size;
    if (spare >= MIN_CHUNK) {
        chunk->tag -= spare;
        release(at(chunk, size), spare);
    }
}

INLINE void claim(struct chunk *chunk) {
    remove_free(chunk);
    chunk->tag |= IN_USE;
    at(chunk, size_of(chunk))->tag &= ~AFTER_FREE;
}

/* Moves `top` up, unless that would come too near the stack. */
static int grow(size_t size) {
    char on_stack;
    if (!top)
        top = (struct chunk *)((((size_t)__heap_start + 7) & -HEAP_ALIGNMENT) + TAG_SIZE);
    int room = (size_t)&on_stack - (size_t)top, reserve = __cpu0_host.stack_top / 64;
    /* A thread's stack may lie below `top`. Then only the top of the first stack is known. */
    if (room < 0)
        room = __cpu0_host.stack_top - (size_t)top;
    if ((int)size > room - reserve)
        return 0;
    top = at(top, size);
    if ((char *)top > __cpu0_break)
        __cpu0_break = (char *)top;
    return 1;
}

/* The first chunk of the size's own bin if that fits, else one from the next bin that has any. */
INLINE struct chunk *find_free(size_t size) {
    unsigned bin = bin_of(size);
    if (bins[bin] && size_of(bins[bin]) >= size)
        return bins[bin];
    unsigned word = bin / 32;
    u32 larger = occupied[word] & ~1U << bin % 32;
    while (!larger) {
        if (++word == BINS / 32)
            return NULL;
        larger = occupied[word];
    }
    return bins[32 * word + trailing_zeros(larger)];
}

void *__chunk_allocate(size_t request) {
    if (request > MAX_REQUEST)
        return NULL;
    size_t size = chunk_size_for(request);
    struct chunk *chunk = find_free(size);
    if (!chunk && grow(size)) {
        chunk = at(top, -size);
        chunk->tag = size | IN_USE;
        return at(chunk, TAG_SIZE);
    }
    if (UNLIKELY(!chunk)) {
        for (chunk = bins[bin_of(size)]; chunk && size_of(chunk) < size;)
            chunk = chunk->next;
        if (!chunk)
            return NULL;
    }
    claim(chunk);
    trim(chunk, size);
    return at(chunk, TAG_SIZE);
}

void *__chunk_allocate_aligned(size_t alignment, size_t request) {
    if (alignment <= HEAP_ALIGNMENT)
        return __chunk_allocate(request);
    if (alignment > MAX_REQUEST || request > MAX_REQUEST)
        return NULL;
    char *memory = __chunk_allocate(chunk_size_for(request) + alignment + MIN_CHUNK);
    if (!memory)
        return NULL;
    size_t skipped = MIN_CHUNK + (-(size_t)(memory + MIN_CHUNK) & (alignment - 1));
    struct chunk *front = chunk_of(memory), *chunk = at(front, skipped);
    chunk->tag = (size_of(front) - skipped) | IN_USE;
    add_free(front, skipped);
    trim(chunk, chunk_size_for(request));
    return memory + skipped;
}

void __chunk_free(void *memory) {
    struct chunk *chunk = chunk_of(memory);
    if (UNLIKELY((size_t)memory % HEAP_ALIGNMENT || (char *)chunk < __heap_start || chunk >= top ||
                 !(chunk->tag & IN_USE)))
        __fatal("free(): not an allocated block; --check=all can say more\n");
    size_t size = size_of(chunk);
    chunk->tag &= ~IN_USE;
    if (chunk->tag & AFTER_FREE) {
        chunk = at(chunk, -*size_before(chunk));
        remove_free(chunk);
        size += size_of(chunk);
    }
    release(chunk, size);
}

size_t __chunk_capacity(void *memory) { return size_of(chunk_of(memory)) - TAG_SIZE; }

int __chunk_resize(void *memory, size_t request) {
    if (request > MAX_REQUEST)
        return 0;
    struct chunk *chunk = chunk_of(memory), *after = at(chunk, size_of(chunk));
    size_t size = chunk_size_for(request);
    if (size > size_of(chunk)) {
        size_t missing = size - size_of(chunk);
        if (after == top) {
            if (!grow(missing))
                return 0;
            chunk->tag += missing;
        } else {
            if (after->tag & IN_USE || size_of(after) < missing)
                return 0;
            claim(after);
            chunk->tag += size_of(after);
        }
    }
    trim(chunk, size);
    return 1;
}
