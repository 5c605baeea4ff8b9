/* The printf() format, C11 7.21.6.1, with every conversion but those of floating point. */
#include <errno.h>
#include <internal/format.h>
#include <limits.h>
#include <string.h>
#include <wchar.h>

/* Emits `length` bytes, which count as `units` towards the width. */
static void format_text(struct sink *sink, struct field *field, const char *text, size_t length,
                        size_t units) {
    field->flags &= ~ZEROS;
    int padding = __begin_field(sink, field, "", units);
    __emit(sink, text, length);
    __end_field(sink, padding);
}

static void format_string(struct sink *sink, struct field *field, const char *text) {
    if (!text)
        text = "(null)";
    size_t length = 0, units = 0;
    for (; units != (size_t)field->precision && text[length]; units++)
        if (UNLIKELY(text[length++] & 0x80) && sink->is_wide)
            while (is_continuation(text[length]))
                length++;
    format_text(sink, field, text, length, units);
}

static size_t encode(struct sink *sink, char *bytes, wchar_t c) {
    size_t length = wcrtomb(bytes, c, NULL);
    if (length != (size_t)-1)
        return length;
    sink->failed = 1;
    return 0;
}

/* The precision never splits a character. */
static void format_wide_string(struct sink *sink, struct field *field, const wchar_t *text) {
    char bytes[MB_LEN_MAX];
    size_t units = 0, limit = field->precision;
    const wchar_t *end = text;
    for (; units < limit && *end; end++) {
        size_t size = sink->is_wide ? 1 : encode(sink, bytes, *end);
        if (size > limit - units)
            break;
        units += size;
    }
    field->flags &= ~ZEROS;
    int padding = __begin_field(sink, field, "", units);
    while (text != end)
        __emit(sink, bytes, encode(sink, bytes, *text++));
    __end_field(sink, padding);
}

static char *integer_digits(char *end, u64 value, char conversion) {
    if (__cpu0_any_format && to_lower(conversion) == 'b') {
        for (; value; value >>= 1)
            *--end = '0' + (value & 1);
        return end;
    }
    if (conversion == 'o' || to_lower(conversion) == 'x') {
        const char *digits = conversion == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
        for (int bits = conversion == 'o' ? 3 : 4; value; value >>= bits)
            *--end = digits[low(value) & ((1 << bits) - 1)];
        return end;
    }
    if (!high(value))
        return __decimal_digits(end, value);
    struct big big;
    big_set_large(&big, value);
    return __big_digits(end, &big);
}

static void format_integer(struct sink *sink, struct field *field, const char *prefix, u64 value) {
    char buffer[__cpu0_any_format ? 64 : 24], *end = buffer + sizeof buffer;
    char *digits = integer_digits(end, value, field->conversion);
    int length = end - digits, zeros = (field->precision < 0 ? 1 : field->precision) - length;
    if (zeros <= 0)
        zeros = field->flags & ALTERNATE && field->conversion == 'o';
    if (field->precision >= 0)
        field->flags &= ~ZEROS;
    int padding = __begin_field(sink, field, prefix, zeros + length);
    __emit_zeros(sink, zeros);
    __emit(sink, digits, length);
    __end_field(sink, padding);
}

static void format_signed(struct sink *sink, struct field *field, i64 value) {
    format_integer(sink, field, sign_text(field, value < 0), value < 0 ? -(u64)value : (u64)value);
}

static void format_unsigned(struct sink *sink, struct field *field, u64 value) {
    const char *prefix = field->conversion == 'x' ? "0x" : field->conversion == 'X' ? "0X" : "";
    if (__cpu0_any_format && to_lower(field->conversion) == 'b')
        prefix = field->conversion == 'b' ? "0b" : "0B";
    format_integer(sink, field, value && field->flags & ALTERNATE ? prefix : "", value);
}

static void format_pointer(struct sink *sink, struct field *field, void *pointer) {
    field->conversion = 'x';
    if (pointer)
        format_integer(sink, field, "0x", (size_t)pointer);
    else
        format_text(sink, field, "(nil)", 5, 5);
}

static u64 integer_argument(va_list *arguments, enum length length, int is_signed) {
    if (length == LONG_LONG)
        return va_arg(*arguments, u64);
    int unused_bits = length == CHAR ? 24 : length == SHORT ? 16 : 0;
    u32 value = va_arg(*arguments, u32) << unused_bits;
    return is_signed ? (i64)((int)value >> unused_bits) : (i64)(value >> unused_bits);
}

/* Returns whether the conversion is a known one. */
static int convert(struct sink *sink, struct field *field, enum length length,
                   va_list *arguments) {
    char bytes[MB_LEN_MAX];
    switch (field->conversion) {
    case 'd':
    case 'i': format_signed(sink, field, integer_argument(arguments, length, 1)); break;
#if __cpu0_any_format
    case 'm': format_string(sink, field, strerror(errno)); break;
    case 'b':
    case 'B':
#endif
    case 'u':
    case 'o':
    case 'x':
    case 'X': format_unsigned(sink, field, integer_argument(arguments, length, 0)); break;
    case 'a':
    case 'e':
    case 'f':
    case 'g':
    case 'A':
    case 'E':
    case 'F':
    case 'G': __format_real(sink, field, va_arg(*arguments, double)); break;
    case 'c': {
        int c = va_arg(*arguments, int);
        bytes[0] = c;
        size_t size = length == LONG ? encode(sink, bytes, c) : 1;
        format_text(sink, field, bytes, size, sink->is_wide ? 1 : size);
        break;
    }
    case 's': {
        const void *text = va_arg(*arguments, void *);
        if (text && length == LONG)
            format_wide_string(sink, field, text);
        else
            format_string(sink, field, text);
        break;
    }
    case 'p': format_pointer(sink, field, va_arg(*arguments, void *)); break;
    case 'n': store_integer(va_arg(*arguments, void *), length, sink->count); break;
    case '%': __emit(sink, "%", 1); break;
    case 0: errno = EINVAL; sink->failed = 1; break;
    default: return 0;
    }
    return 1;
}

static const char *parse_flags(const char *format, struct field *field) {
    for (field->flags = 0;; format++) {
        switch (*format) {
        case '-': field->flags |= LEFT; break;
        case '+': field->flags |= PLUS; break;
        case ' ': field->flags |= SPACE; break;
        case '#': field->flags |= ALTERNATE; break;
        case '0': field->flags |= ZEROS; break;
        case '\'': break; /* POSIX's grouping, which the "C" locale does not have. */
        default: return format;
        }
    }
}

INLINE int parse_amount(const char **format, va_list *arguments) {
    if (**format != '*')
        return parse_count(format);
    ++*format;
    return va_arg(*arguments, int);
}

int __format(struct sink *sink, const char *format, va_list arguments) {
    while (*format && !sink->failed) {
        const char *literal = format;
        while (*format && *format != '%')
            format++;
        __emit(sink, literal, format - literal);
        if (!*format)
            break;

        const char *directive = format;
        struct field field;
        format = parse_flags(format + 1, &field);
        field.width = parse_amount(&format, &arguments);
        if (field.width < 0) {
            field.flags |= LEFT;
            field.width = field.width == INT_MIN ? INT_MAX : -field.width;
        }
        field.precision = -1;
        if (*format == '.') {
            format++;
            field.precision = parse_amount(&format, &arguments);
        }
        enum length length = parse_length(&format);
        field.conversion = *format;
        format += *format != 0;
        if (convert(sink, &field, length, &arguments))
            continue;
#if __cpu0_any_format
        /* What seemed a width was an argument's number. */
        if (field.conversion == '$' && field.width && is_digit(directive[1])) {
            __format_numbered(sink, directive, arguments);
            break;
        }
#endif
        __emit(sink, directive, format - directive);
    }
    return sink->failed ? -1 : (int)sink->count;
}
