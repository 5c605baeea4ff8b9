/* Allocation for the validator, which is told of every block. Unused bytes on both sides of a block
   expose an overflow. Freed blocks wait in a queue, so that a stale pointer does not soon point
   into a new block. */
#include <internal/heap.h>
#include <internal/host.h>

enum { GUARD = 16, QUEUE_LIMIT = 1 << 20 };

/* Lies in the guard before the block. */
struct record {
    void *chunk;
    size_t size;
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

void *__guarded_allocate(size_t alignment, size_t size) {
    size_t front = alignment > GUARD ? alignment : GUARD, total = front + size + GUARD;
    if (total < size)
        return NULL;
    bookkeeping(1);
    char *chunk;
    while (!(chunk = __chunk_allocate_aligned(alignment, total)) && oldest)
        recycle_oldest();
    if (chunk)
        *record_of(chunk + front) = (struct record){chunk, size, NULL};
    bookkeeping(0);
    if (!chunk)
        return NULL;
    __cpu0_service(EVENT_ALLOCATED, (long)(chunk + front), size, 0);
    return chunk + front;
}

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

size_t __guarded_size(void *memory) {
    bookkeeping(1);
    size_t size = record_of(memory)->size;
    bookkeeping(0);
    return size;
}
