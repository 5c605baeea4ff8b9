/* What a FILE is.

   One buffer serves both directions, one at a time. While reading, the bytes from `next` to
   `read_end` are still to be delivered. While writing, those from `buffer` to `next` are still to
   be sent, and there is room up to `write_end`. The other direction's end is null, so getc() and
   putc() need one comparison to stay on their fast paths. */
#pragma once
#include <internal/bits.h>
#include <stdio.h>

/* Bytes before the buffer, so that ungetc() works even at its start. */
enum { PUSHBACK = 8 };

enum {
    READABLE = 1,
    WRITABLE = 2,
    APPENDING = 4,
    AT_END = 8,
    FAILED = 16,
    LINE_BUFFERED = 32,
    UNBUFFERED = 64,
    OWNS_BUFFER = 128,
    ALLOCATED = 256,
    ORIENTED = 512, /* Once used. Only fwide() cares: bytes and wide characters may be mixed. */
    WIDE = 1024,
};

struct __file {
    unsigned char *next, *read_end, *write_end;
    unsigned char *buffer; /* BUFSIZ bytes. Null for stdout and stderr until they are reopened. */
    unsigned flags;
    int descriptor;
    FILE *older;                  /* The next in __open_streams. */
    char name_to_remove[L_tmpnam]; /* Empty unless tmpfile() made it. */
};

/* Every stream that may hold unsent output. */
extern FILE *__open_streams;

/* Sends what is unsent, gives back what is unread if the file can seek, and leaves the stream in
   neither direction. Returns 0 or EOF. */
int __stream_settle(FILE *stream);

/* Returns how many bytes were written. */
size_t __stream_write(FILE *stream, const void *data, size_t size);

/* The byte at stream->next, refilling the buffer if need be; or EOF. */
int __stream_peek(FILE *stream);

INLINE void orient_wide(FILE *stream) {
    if (!(stream->flags & ORIENTED))
        stream->flags |= ORIENTED | WIDE;
}

INLINE size_t unread_bytes(const FILE *stream) {
    return stream->read_end ? stream->read_end - stream->next : 0;
}

INLINE size_t unsent_bytes(const FILE *stream) {
    return stream->write_end ? stream->next - stream->buffer : 0;
}
