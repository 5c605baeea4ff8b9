/* The scanf() format, C11 7.21.6.2. */
#include <internal/format.h>
#include <internal/reader.h>
#include <limits.h>
#include <stdlib.h>
#include <wchar.h>

enum outcome { MATCHED, MISMATCH, NO_INPUT };

struct directive {
    char conversion;
    enum length length;
    size_t width;   /* 0 if there is none. */
    void *target;   /* Null after a `*`. */
    u32 members[8]; /* For %[ */
};

/* Parses what follows "%[". Returns where the closing bracket is, or else the format's end. */
static const char *parse_set(const char *format, u32 members[8]) {
    int inverted = *format == '^';
    const unsigned char *first = (const unsigned char *)format + inverted, *at = first;
    for (int i = 0; i < 8; i++)
        members[i] = 0;
    for (; *at && (*at != ']' || at == first); at++) {
        unsigned from = *at, to = *at;
        if (at[1] == '-' && at[2] != ']' && at[2] >= from)
            to = *(at += 2);
        for (unsigned c = from; c <= to; c++)
            members[c / 32] |= 1U << c % 32;
    }
    for (int i = 0; inverted && i < 8; i++)
        members[i] = ~members[i];
    return (const char *)at;
}

INLINE int is_text(int conversion) {
    return conversion == 'c' || conversion == 's' || conversion == '[';
}

static int belongs(const struct directive *directive, int c) {
    if (c == EOF)
        return 0;
    if (directive->conversion == '[')
        return directive->members[c / 32] >> c % 32 & 1;
    return directive->conversion == 'c' || !is_space(c);
}

/* %c, %s and %[. With `l`, the width counts wide characters. */
static enum outcome scan_characters(struct reader *reader, const struct directive *directive) {
    int terminated = directive->conversion != 'c', wide = directive->length == LONG;
    size_t count = 0, width = directive->width ? directive->width : terminated ? UINT_MAX : 1;
    char *bytes = wide ? NULL : directive->target;
    wchar_t *characters = wide ? directive->target : NULL;
    mbstate_t state = {0};
    for (int c; count < width && belongs(directive, c = __peek(reader));) {
        char byte = c;
        take(reader);
        size_t used = wide ? mbrtowc(characters ? characters + count : NULL, &byte, 1, &state) : 1;
        if (used == (size_t)-1)
            return NO_INPUT;
        if (bytes)
            bytes[count] = byte;
        count += used != (size_t)-2;
    }
    if (count == 0 || (!terminated && count < width))
        return MISMATCH;
    if (terminated && bytes)
        bytes[count] = 0;
    if (terminated && characters)
        characters[count] = 0;
    return MATCHED;
}

#if __cpu0_any_format
/* POSIX's %mc, %ms and %m[, which allocate room for what they read. */
static enum outcome scan_allocating(struct reader *reader, const struct directive *directive) {
    int terminated = directive->conversion != 'c';
    size_t count = 0, width = directive->width ? directive->width : terminated ? UINT_MAX : 1;
    char *text = NULL;
    for (size_t room = 0; count < width && belongs(directive, __peek(reader)); take(reader)) {
        if (count + 1 >= room) {
            char *larger = realloc(text, room = 2 * room + 16);
            if (!larger) {
                free(text);
                return NO_INPUT;
            }
            text = larger;
        }
        text[count++] = __peek(reader);
    }
    if (count == 0 || (!terminated && count < width)) {
        free(text);
        return MISMATCH;
    }
    text[count] = 0;
    *(char **)directive->target = text;
    return MATCHED;
}
#endif

/* Whether all that was taken since `start` is a number. */
static int is_complete(const struct reader *reader, size_t start) {
    return reader->taken > start && reader->accepted == reader->taken;
}

static enum outcome scan_integer(struct reader *reader, const struct directive *directive,
                                 int base) {
    size_t start = reader->taken;
    int is_signed = directive->conversion == 'd' || directive->conversion == 'i';
    u64 value = 0;
    if (directive->conversion == 'p' && __peek(reader) == '(') {
        for (const char *rest = "(nil)"; *rest; rest++)
            if (!__take_if(reader, *rest))
                return MISMATCH;
        accept(reader);
#if __cpu0_any_format
    } else if (base == 2 || (base == 0 && __is_c23_scan)) {
        value = __read_c23_integer(reader, base, is_signed ? LLONG_MAX : ULLONG_MAX, is_signed);
#endif
    } else {
        value = __read_integer(reader, base, is_signed ? LLONG_MAX : ULLONG_MAX, is_signed);
    }
    if (!is_complete(reader, start))
        return MISMATCH;
    if (directive->target)
        store_integer(directive->target, directive->length, value);
    return MATCHED;
}

static enum outcome scan_real(struct reader *reader, const struct directive *directive) {
    size_t start = reader->taken;
    if (directive->length < LONG) {
        float value = __read_float(reader);
        if (directive->target && is_complete(reader, start))
            *(float *)directive->target = value;
    } else {
        double value = __read_double(reader);
        if (directive->target && is_complete(reader, start))
            *(double *)directive->target = value;
    }
    return is_complete(reader, start) ? MATCHED : MISMATCH;
}

static enum outcome scan_literal(struct reader *reader, char wanted) {
    int c = __peek(reader);
    if (c != (unsigned char)wanted)
        return c == EOF ? NO_INPUT : MISMATCH;
    take(reader);
    return MATCHED;
}

static enum outcome convert(struct reader *reader, const struct directive *directive) {
    int conversion = directive->conversion;
    if (conversion != 'c' && conversion != '[')
        __skip_spaces(reader);
    if (__peek(reader) == EOF)
        return NO_INPUT;
    if (is_text(conversion)) {
#if __cpu0_any_format
        if (directive->length == ALLOCATING && directive->target)
            return scan_allocating(reader, directive);
#endif
        return scan_characters(reader, directive);
    }
    if (directive->width)
        reader->limit = reader->taken + directive->width;
    switch (conversion) {
    case 'i': return scan_integer(reader, directive, 0);
#if __cpu0_any_format
    case 'b': return scan_integer(reader, directive, 2);
#endif
    case 'o': return scan_integer(reader, directive, 8);
    case 'd':
    case 'u': return scan_integer(reader, directive, 10);
    case 'x':
    case 'X':
    case 'p': return scan_integer(reader, directive, 16);
    case 'a':
    case 'e':
    case 'f':
    case 'g':
    case 'A':
    case 'E':
    case 'F':
    case 'G': return scan_real(reader, directive);
    default: return MISMATCH;
    }
}

/* The next argument or, unless `number` is 0, the one of that number. All are pointers. */
INLINE void *target_of(va_list *arguments, int number) {
    if (!number)
        return va_arg(*arguments, void *);
    va_list rest;
    va_copy(rest, *arguments);
    void *target = NULL;
    while (number--)
        target = va_arg(rest, void *);
    va_end(rest);
    return target;
}

/* Parses what follows a '%'. Returns where its last character is, or else the format's end. */
static const char *parse_directive(const char *format, struct directive *directive,
                                   va_list *arguments) {
    int number = __cpu0_any_format ? parse_number(&format) : 0;
    int suppressed = *format == '*';
    format += suppressed;
    directive->target = suppressed ? NULL : target_of(arguments, number);
    directive->width = parse_count(&format);
    directive->length = parse_length(&format);
    if (__cpu0_any_format && *format == 'm' && is_text(format[1]))
        directive->length = ALLOCATING, format++;
    directive->conversion = *format;
    return *format == '[' ? parse_set(format + 1, directive->members) : format;
}

static int scan(struct reader *reader, const char *format, va_list arguments) {
    int assigned = 0;
    enum outcome outcome = MATCHED;
    for (; *format && outcome == MATCHED; format++) {
        struct directive directive;
        reader->limit = -1;
        if (is_space(*format)) {
            __skip_spaces(reader);
        } else if (*format != '%') {
            outcome = scan_literal(reader, *format);
        } else if (format[1] == '%') {
            __skip_spaces(reader);
            outcome = scan_literal(reader, *++format);
        } else if (!*(format = parse_directive(format + 1, &directive, &arguments))) {
            break;
        } else if (directive.conversion != 'n') {
            outcome = convert(reader, &directive);
            assigned += outcome == MATCHED && directive.target;
        } else if (directive.target) {
            store_integer(directive.target, directive.length, reader->taken);
        }
    }
    return outcome == NO_INPUT && assigned == 0 ? EOF : assigned;
}

int vfscanf(FILE *stream, const char *format, va_list arguments) {
    struct reader reader = {.stream = stream, .peek_stream = __stream_peek};
    return scan(&reader, format, arguments);
}

int vsscanf(const char *text, const char *format, va_list arguments) {
    struct reader reader = string_reader(text);
    return scan(&reader, format, arguments);
}
