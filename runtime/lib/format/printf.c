/* Formatting to a stream. */
#include <internal/format.h>
#include <internal/stream.h>

struct stream_sink {
    struct sink sink;
    FILE *stream;
};

static int write_to_stream(struct sink *sink, const char *text, size_t length) {
    return __stream_write(((struct stream_sink *)sink)->stream, text, length) == length;
}

int vfprintf(FILE *stream, const char *format, va_list arguments) {
    struct stream_sink state = {{.write = write_to_stream}, stream};
    return __format(&state.sink, format, arguments);
}

int vprintf(const char *format, va_list arguments) { return vfprintf(stdout, format, arguments); }

int printf(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int result = vfprintf(stdout, format, arguments);
    va_end(arguments);
    return result;
}

int fprintf(FILE *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int result = vfprintf(stream, format, arguments);
    va_end(arguments);
    return result;
}
