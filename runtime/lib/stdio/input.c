/* Reading from streams. */
#include <errno.h>
#include <internal/host.h>
#include <internal/stream.h>
#include <string.h>

static unsigned char input_buffer[PUSHBACK + BUFSIZ];
FILE __stdin = {.buffer = input_buffer + PUSHBACK, .flags = READABLE, .descriptor = 0};

/* Turns a stream that has nothing unread to reading. Returns whether that worked. */
static int start_reading(FILE *stream) {
    stream->flags |= ORIENTED;
    if (!(stream->flags & READABLE)) {
        stream->flags |= FAILED;
        errno = EBADF;
        return 0;
    }
    if (stream->write_end && __stream_settle(stream))
        return 0;
    stream->next = stream->read_end = stream->buffer;
    return 1;
}

/* Reads past the buffer, which must have nothing unread. Returns 0 at the end or on an error. */
static size_t receive(FILE *stream, void *data, size_t size) {
    if (stream->flags & AT_END || !start_reading(stream))
        return 0;
    long count = __read(stream->descriptor, data, size);
    if (count > 0)
        return count;
    stream->flags |= count == 0 ? AT_END : FAILED;
    return 0;
}

int __stream_peek(FILE *stream) {
    if (stream->next >= stream->read_end) {
        size_t count = receive(stream, stream->buffer, stream->flags & UNBUFFERED ? 1 : BUFSIZ);
        if (count == 0)
            return EOF;
        stream->read_end += count;
    }
    return *stream->next;
}

INLINE int next_byte(FILE *stream) {
    if (UNLIKELY(stream->next >= stream->read_end) && __stream_peek(stream) == EOF)
        return EOF;
    return *stream->next++;
}

int fgetc(FILE *stream) { return next_byte(stream); }
int getc(FILE *stream) { return next_byte(stream); }
int getchar(void) { return next_byte(stdin); }

int ungetc(int c, FILE *stream) {
    if (c == EOF || (!stream->read_end && !start_reading(stream)))
        return EOF;
    if (stream->next == stream->buffer - PUSHBACK)
        return EOF;
    stream->flags &= ~AT_END;
    return *--stream->next = c;
}

char *fgets(char *line, int size, FILE *stream) {
    if (size <= 0)
        return NULL;
    char *end = line;
    for (int c = 0; c != '\n' && end != line + size - 1; *end++ = c) {
        c = next_byte(stream);
        if (c == EOF && (end == line || !(stream->flags & AT_END)))
            return NULL;
        if (c == EOF)
            break;
    }
    *end = 0;
    return line;
}

/* C11 removed this, as nothing stops it at the end of the buffer. Older programs still call it. */
char *gets(char *line) {
    char *end = line;
    int c;
    while ((c = next_byte(stdin)) != EOF && c != '\n')
        *end++ = c;
    if (c == EOF && (end == line || !(stdin->flags & AT_END)))
        return NULL;
    *end = 0;
    return line;
}

size_t fread(void *data, size_t size, size_t count, FILE *stream) {
    size_t total = size * count, done = 0;
    while (done < total) {
        size_t part = total - done;
        if (!unread_bytes(stream) && (part >= BUFSIZ || stream->flags & UNBUFFERED)) {
            part = receive(stream, (char *)data + done, part);
        } else if (__stream_peek(stream) == EOF) {
            part = 0;
        } else {
            part = part < unread_bytes(stream) ? part : unread_bytes(stream);
            memcpy((char *)data + done, stream->next, part);
            stream->next += part;
        }
        if (part == 0)
            return done / size;
        done += part;
    }
    return total ? count : 0;
}
