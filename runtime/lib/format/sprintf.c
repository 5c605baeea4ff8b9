/* Formatting to a string. */
#include <internal/format.h>
#include <stdio.h>
#include <string.h>

struct string_sink {
    struct sink sink;
    char *next;
    size_t room;
};

static int write_to_string(struct sink *sink, const char *text, size_t length) {
    struct string_sink *state = (struct string_sink *)sink;
    if (length > state->room)
        length = state->room;
    if (length) {
        memcpy(state->next, text, length);
        state->next += length;
        state->room -= length;
    }
    return 1;
}

int vsnprintf(char *buffer, size_t size, const char *format, va_list arguments) {
    struct string_sink state = {{.write = write_to_string}, buffer, size ? size - 1 : 0};
    int result = __format(&state.sink, format, arguments);
    if (size)
        *state.next = 0;
    return result;
}

int vsprintf(char *buffer, const char *format, va_list arguments) {
    return vsnprintf(buffer, -1, format, arguments);
}

int snprintf(char *buffer, size_t size, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int result = vsnprintf(buffer, size, format, arguments);
    va_end(arguments);
    return result;
}

int sprintf(char *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int result = vsprintf(buffer, format, arguments);
    va_end(arguments);
    return result;
}
