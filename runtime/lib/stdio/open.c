/* Opening and closing streams. */
#include <errno.h>
#include <internal/host.h>
#include <internal/stream.h>
#include <stdlib.h>
#include <string.h>

/* The host's flags for a mode such as "r+b"; or 0, with errno set. */
static unsigned parse_mode(const char *mode) {
    unsigned flags;
    switch (*mode) {
    case 'r': flags = OPEN_READ; break;
    case 'w': flags = OPEN_WRITE | OPEN_CREATE | OPEN_TRUNCATE; break;
    case 'a': flags = OPEN_WRITE | OPEN_CREATE | OPEN_APPEND; break;
    default: errno = EINVAL; return 0;
    }
    while (*++mode) {
        if (*mode == '+')
            flags |= OPEN_READ | OPEN_WRITE;
        if (*mode == 'x' && flags & OPEN_CREATE)
            flags |= OPEN_EXCLUSIVE;
    }
    return flags;
}

static unsigned access_of(unsigned mode) {
    return (mode & OPEN_READ ? READABLE : 0) | (mode & OPEN_WRITE ? WRITABLE : 0) |
           (mode & OPEN_APPEND ? APPENDING : 0);
}

static int put_to_stdout(int c) { return fputc(c, stdout); }

/* Leaves the stream closed, but keeps its memory. Returns 0 or EOF. */
static int detach(FILE *stream) {
    int result = __stream_settle(stream);
    if (stream->descriptor > 2 && __cpu0_service(SERVICE_CLOSE, stream->descriptor, 0, 0) < 0)
        result = EOF;
    if (*stream->name_to_remove)
        __cpu0_service(SERVICE_REMOVE, (long)stream->name_to_remove, 0, 0);
    for (FILE **link = &__open_streams; *link; link = &(*link)->older)
        if (*link == stream) {
            *link = stream->older;
            break;
        }
    unsigned ownership = stream->flags & (OWNS_BUFFER | ALLOCATED);
    *stream = (FILE){.buffer = stream->buffer, .flags = ownership, .descriptor = -1};
    if (stream == stdout)
        __redirected_putchar = put_to_stdout;
    return result;
}

static void close_all(void) {
    while (__open_streams)
        fclose(__open_streams);
}

/* Connects a closed stream to the file at `path`, or without one to `descriptor`. On failure it
   disposes of the stream and returns null. */
static FILE *attach(FILE *stream, const char *path, int descriptor, unsigned mode) {
    if (mode && !stream->buffer) {
        unsigned char *memory = malloc(PUSHBACK + BUFSIZ);
        stream->buffer = memory ? memory + PUSHBACK : NULL;
        stream->flags |= memory ? OWNS_BUFFER : 0;
    }
    if (!mode || !stream->buffer)
        descriptor = -1;
    else if (path)
        descriptor = __cpu0_service(SERVICE_OPEN, (long)path, mode, 0);
    else if (descriptor < 0)
        errno = EBADF;
    if (descriptor < 0) {
        fclose(stream);
        return NULL;
    }

    if (descriptor > 2 && mode & OPEN_APPEND && !(mode & OPEN_READ))
        __cpu0_service(SERVICE_SEEK, descriptor, 0, SEEK_END);
    int unbuffered = stream == stderr || descriptor == 1 || descriptor == 2;
    stream->flags |= access_of(mode) | (unbuffered ? UNBUFFERED : 0);
    stream->descriptor = descriptor;
    stream->older = __open_streams;
    __open_streams = stream;
    __flush_at_exit = close_all;
    return stream;
}

static FILE *create(const char *path, int descriptor, const char *mode) {
    FILE *stream = malloc(sizeof *stream + PUSHBACK + BUFSIZ);
    if (!stream)
        return NULL;
    unsigned char *buffer = (unsigned char *)(stream + 1) + PUSHBACK;
    *stream = (FILE){.buffer = buffer, .flags = ALLOCATED, .descriptor = -1};
    return attach(stream, path, descriptor, parse_mode(mode));
}

FILE *fopen(const char *path, const char *mode) { return create(path, -1, mode); }
FILE *fdopen(int descriptor, const char *mode) {
    /* Every open file can seek, but for the standard streams. */
    if (descriptor > 2 && __cpu0_service(SERVICE_SEEK, descriptor, 0, SEEK_CUR) < 0)
        return NULL;
    return create(NULL, descriptor, mode);
}

FILE *freopen(const char *path, const char *mode, FILE *stream) {
    if (path) {
        detach(stream);
        return attach(stream, path, -1, parse_mode(mode));
    }
    /* Text and binary are the same, so the only change of mode allowed is none at all. */
    unsigned access = access_of(parse_mode(mode));
    if (access && !(access & ~stream->flags)) {
        stream->flags &= ~(AT_END | FAILED);
        return stream;
    }
    fclose(stream);
    errno = EBADF;
    return NULL;
}

int fclose(FILE *stream) {
    int result = detach(stream);
    if (stream->flags & OWNS_BUFFER) {
        free(stream->buffer - PUSHBACK);
        stream->buffer = NULL;
        stream->flags &= ~OWNS_BUFFER;
    }
    if (stream->flags & ALLOCATED)
        free(stream);
    return result;
}
