/* Formatting to a descriptor. */
#include <internal/format.h>
#include <internal/host.h>
#include <stdio.h>

struct descriptor_sink {
    struct sink sink;
    int descriptor;
};

static int write_to_descriptor(struct sink *sink, const char *text, size_t length) {
    return __write(((struct descriptor_sink *)sink)->descriptor, text, length) >= 0;
}

static int format_to(int descriptor, const char *format, va_list arguments) {
    struct descriptor_sink state = {{.write = write_to_descriptor}, descriptor};
    return __format(&state.sink, format, arguments);
}

int vdprintf(int descriptor, const char *format, va_list arguments) {
    return format_to(descriptor, format, arguments);
}

int dprintf(int descriptor, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int result = format_to(descriptor, format, arguments);
    va_end(arguments);
    return result;
}
