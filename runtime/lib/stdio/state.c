/* A stream's position, indicators and buffering. */
#include <errno.h>
#include <internal/host.h>
#include <internal/stream.h>

int feof(FILE *stream) { return (stream->flags & AT_END) != 0; }
int ferror(FILE *stream) { return (stream->flags & FAILED) != 0; }
void clearerr(FILE *stream) { stream->flags &= ~(AT_END | FAILED); }
int fileno(FILE *stream) { return stream->descriptor; }

long ftell(FILE *stream) {
    int origin = stream->flags & APPENDING && unsent_bytes(stream) ? SEEK_END : SEEK_CUR;
    long position = __cpu0_service(SERVICE_SEEK, stream->descriptor, 0, origin);
    return position < 0 ? -1 : (long)(position + unsent_bytes(stream) - unread_bytes(stream));
}

int fseek(FILE *stream, long offset, int origin) {
    if (stream->write_end && __stream_settle(stream))
        return -1;
    if (origin == SEEK_CUR)
        offset -= unread_bytes(stream);
    if (__cpu0_service(SERVICE_SEEK, stream->descriptor, offset, origin) < 0)
        return -1;
    stream->read_end = NULL;
    stream->flags &= ~AT_END;
    return 0;
}

void rewind(FILE *stream) {
    fseek(stream, 0, SEEK_SET);
    clearerr(stream);
}

int fgetpos(FILE *stream, fpos_t *position) {
    position->__offset = ftell(stream);
    return position->__offset < 0 ? -1 : 0;
}

int fsetpos(FILE *stream, const fpos_t *position) {
    return fseek(stream, position->__offset, SEEK_SET);
}

/* A stream keeps its own buffer, as C11 7.21.5.6 allows, and the console stays without one. */
int setvbuf(FILE *stream, char *buffer, int mode, size_t size) {
    (void)buffer, (void)size;
    if (mode != _IOFBF && mode != _IOLBF && mode != _IONBF) {
        errno = EINVAL;
        return -1;
    }
    stream->flags &= ~(LINE_BUFFERED | UNBUFFERED);
    stream->flags |= mode == _IOLBF ? LINE_BUFFERED : mode == _IONBF ? UNBUFFERED : 0;
    return __stream_settle(stream);
}

void setbuf(FILE *stream, char *buffer) {
    setvbuf(stream, buffer, buffer ? _IOFBF : _IONBF, BUFSIZ);
}
