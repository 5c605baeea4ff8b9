/* Wide formatting: the format becomes UTF-8, and the output is decoded again. */
#include <internal/format.h>
#include <internal/stream.h>
#include <stdlib.h>
#include <wchar.h>

struct wide_sink {
    struct sink sink;
    FILE *stream; /* If this is null, the characters go from `next` up to `end`. */
    wchar_t *next, *end;
    mbstate_t state;
};

static int write_wide(struct sink *sink, const char *text, size_t length) {
    struct wide_sink *output = (struct wide_sink *)sink;
    for (size_t i = 0; i < length; i++) {
        wchar_t c;
        size_t used = mbrtowc(&c, text + i, 1, &output->state);
        if (used == (size_t)-2)
            sink->count--;
        else if (used == (size_t)-1)
            return 0;
        else if (output->next != output->end)
            *output->next++ = c;
        else if (!output->stream || fputwc(c, output->stream) == WEOF)
            return 0;
    }
    return 1;
}

static int format_wide(struct wide_sink *output, const wchar_t *format, va_list arguments) {
    size_t length = wcstombs(NULL, format, 0);
    if (length == (size_t)-1)
        return -1;
    char narrow[length + 1];
    wcstombs(narrow, format, length + 1);
    output->sink = (struct sink){.write = write_wide, .is_wide = 1};
    return __format(&output->sink, narrow, arguments);
}

int vfwprintf(FILE *stream, const wchar_t *format, va_list arguments) {
    return format_wide(&(struct wide_sink){.stream = stream}, format, arguments);
}

int vswprintf(wchar_t *buffer, size_t size, const wchar_t *format, va_list arguments) {
    if (size == 0)
        return -1;
    struct wide_sink output = {.next = buffer, .end = buffer + size - 1};
    int result = format_wide(&output, format, arguments);
    *output.next = 0;
    return result;
}

int vwprintf(const wchar_t *format, va_list arguments) {
    return vfwprintf(stdout, format, arguments);
}

int wprintf(const wchar_t *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int result = vfwprintf(stdout, format, arguments);
    va_end(arguments);
    return result;
}

int fwprintf(FILE *stream, const wchar_t *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int result = vfwprintf(stream, format, arguments);
    va_end(arguments);
    return result;
}

int swprintf(wchar_t *buffer, size_t size, const wchar_t *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int result = vswprintf(buffer, size, format, arguments);
    va_end(arguments);
    return result;
}
