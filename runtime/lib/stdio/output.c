/* Writing to streams. */
#include <errno.h>
#include <internal/host.h>
#include <internal/stream.h>
#include <string.h>

FILE __stdout = {.flags = WRITABLE | UNBUFFERED, .descriptor = 1};
FILE __stderr = {.flags = WRITABLE | UNBUFFERED, .descriptor = 2};
FILE *__open_streams;

static size_t send(FILE *stream, const unsigned char *data, size_t size) {
    size_t sent = 0;
    while (sent < size) {
        long count = __write(stream->descriptor, data + sent, size - sent);
        if (count <= 0) {
            stream->flags |= FAILED;
            break;
        }
        sent += count;
    }
    return sent;
}

int __stream_settle(FILE *stream) {
    size_t unsent = unsent_bytes(stream), unread = unread_bytes(stream);
    int saved_errno = errno;
    if (unread && __cpu0_service(SERVICE_SEEK, stream->descriptor, -unread, SEEK_CUR) < 0) {
        /* Input that cannot be read again stays in the buffer. */
        errno = saved_errno;
        if (!(stream->flags & WRITABLE))
            return 0;
    }
    stream->next = stream->buffer;
    stream->read_end = stream->write_end = NULL;
    return send(stream, stream->buffer, unsent) == unsent ? 0 : EOF;
}

size_t __stream_write(FILE *stream, const void *data, size_t size) {
    stream->flags |= ORIENTED;
    if (!(stream->flags & WRITABLE)) {
        stream->flags |= FAILED;
        errno = EBADF;
        return 0;
    }
    if (!stream->buffer)
        return send(stream, data, size);
    if (!stream->write_end || size > (size_t)(stream->write_end - stream->next)) {
        if (__stream_settle(stream))
            return 0;
        if (stream->flags & UNBUFFERED || size >= BUFSIZ)
            return send(stream, data, size);
        stream->write_end = stream->buffer + BUFSIZ;
    }
    memcpy(stream->next, data, size);
    stream->next += size;
    if (stream->flags & LINE_BUFFERED && memchr(data, '\n', size) && __stream_settle(stream))
        return 0;
    return size;
}

int fputc(int c, FILE *stream) {
    unsigned char byte = c;
    if (stream->next < stream->write_end && byte != '\n')
        return *stream->next++ = byte;
    return __stream_write(stream, &byte, 1) ? byte : EOF;
}

int putc(int c, FILE *stream) { return fputc(c, stream); }

int fputs(const char *text, FILE *stream) {
    size_t length = strlen(text);
    return __stream_write(stream, text, length) == length ? 1 : EOF;
}

size_t fwrite(const void *data, size_t size, size_t count, FILE *stream) {
    size_t total = size * count;
    if (total == 0)
        return 0;
    size_t written = __stream_write(stream, data, total);
    return written == total ? count : written / size;
}

int fflush(FILE *stream) {
    if (stream)
        return __stream_settle(stream);
    int result = 0;
    for (stream = __open_streams; stream; stream = stream->older)
        if (stream->write_end && __stream_settle(stream))
            result = EOF;
    return result;
}
