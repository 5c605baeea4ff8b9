/* Allocation for the validator, which is told of every block. Unused bytes on both sides of a block
   expose an overflow. Freed blocks wait in a queue, so that a stale pointer does not soon point
   into a new block. */
#include <internal/heap.h>
#include <internal/host.h>
#include <string.h>

enum { GUARD = 16, QUEUE_LIMIT = 1 << 20, ALWAYS_MOVED = 512 };

/* Lies in the guard before the block. */
struct record {
    void *chunk;
    size_t size;
    size_t room; /* How far realloc may grow the block where it lies. */
    struct record *newer;
};

static struct record *oldest, *newest;
static size_t queued_bytes;

static void bookkeeping(int on) { __cpu0_service(EVENT_BOOKKEEPING, on, 0, 0); }
static struct record *record_of(void *memory) { return (struct record *)((char *)memory - GUARD); }

static void recycle_oldest(void) {
    struct record *record = oldest;
    oldest = record->newer;
    queued_bytes -= __chunk_capacity(record->chunk);
    __chunk_free(record->chunk);
}

static void *allocate(size_t alignment, size_t size, size_t room) {
    size_t front = alignment > GUARD ? alignment : GUARD;
    size_t total = front + (room > size ? room : size) + GUARD;
    if (total < size)
        return NULL;
    bookkeeping(1);
    char *chunk;
    while (!(chunk = __chunk_allocate_aligned(alignment, total)) && oldest)
        recycle_oldest();
    if (chunk)
        *record_of(chunk + front) = (struct record){chunk, size, room, NULL};
    bookkeeping(0);
    if (!chunk)
        return NULL;
    __cpu0_service(EVENT_ALLOCATED, (long)(chunk + front), size, 0);
    return chunk + front;
}

void *__guarded_allocate(size_t alignment, size_t size) { return allocate(alignment, size, 0); }

void __guarded_free(void *memory) {
    __cpu0_service(EVENT_FREED, (long)memory, 0, 0);
    bookkeeping(1);
    struct record *record = record_of(memory);
    *(oldest ? &newest->newer : &oldest) = record;
    newest = record;
    queued_bytes += __chunk_capacity(record->chunk);
    while (queued_bytes > QUEUE_LIMIT && oldest != newest)
        recycle_oldest();
    bookkeeping(0);
}

/* Moving a block exposes every stale pointer to it, but moving it each time makes an array that
   grows by one element cost quadratic time. So a large block gets an eighth to spare when it is
   moved, and then stays while its size is near that. */
void *__guarded_reallocate(void *memory, size_t size) {
    bookkeeping(1);
    struct record *record = record_of(memory);
    size_t old_size = record->size, room = record->room;
    int stays = size <= room && size >= room - room / 4;
    if (stays)
        record->size = size;
    bookkeeping(0);
    if (stays) {
        __cpu0_service(EVENT_RESIZED, (long)memory, size, 0);
        return memory;
    }
    void *moved = size > ALWAYS_MOVED ? allocate(HEAP_ALIGNMENT, size, size + size / 8) : NULL;
    if (moved || (moved = allocate(HEAP_ALIGNMENT, size, 0))) {
        memcpy(moved, memory, size < old_size ? size : old_size);
        __guarded_free(memory);
    }
    return moved;
}
