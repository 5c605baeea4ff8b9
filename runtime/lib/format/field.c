/* Emitting text and padding. */
#include <errno.h>
#include <internal/format.h>
#include <limits.h>
#include <string.h>

static int has_room(struct sink *sink, size_t length) {
    if (length > INT_MAX - sink->count) {
        errno = EOVERFLOW;
        sink->failed = 1;
    }
    return !sink->failed;
}

void __emit(struct sink *sink, const char *text, size_t length) {
    if (length && has_room(sink, length)) {
        sink->count += length;
        sink->failed = !sink->write(sink, text, length);
    }
}

static void repeat(struct sink *sink, const char sixteen[16], int count) {
    for (; count > 0 && has_room(sink, count); count -= 16)
        __emit(sink, sixteen, count < 16 ? count : 16);
}

void __emit_zeros(struct sink *sink, int count) { repeat(sink, "0000000000000000", count); }
void __end_field(struct sink *sink, int padding) { repeat(sink, "                ", padding); }

int __begin_field(struct sink *sink, const struct field *field, const char *prefix, size_t length) {
    size_t prefix_length = strlen(prefix), width = field->width;
    int padding = width > length + prefix_length ? width - length - prefix_length : 0;
    unsigned alignment = field->flags & (LEFT | ZEROS);
    if (padding && !alignment)
        __end_field(sink, padding);
    __emit(sink, prefix, prefix_length);
    if (alignment == ZEROS)
        __emit_zeros(sink, padding);
    return alignment & LEFT ? padding : 0;
}

char *__decimal_digits(char *end, u32 value) {
    for (; value; value /= 10)
        *--end = '0' + value % 10;
    return end;
}

char *__big_digits(char *end, struct big *value) {
    /* Nine digits at a time. Adding 10^9 keeps their leading zeros; its 1 is then overwritten. */
    while (value->length > 1)
        end = __decimal_digits(end, 1000000000 + __big_divide(value, 1000000000)) + 1;
    return value->length ? __decimal_digits(end, value->words[0]) : end;
}
