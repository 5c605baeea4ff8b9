/* The wscanf() format, C11 7.29.2.2. Numbers are in ASCII, so their directives go to scanf(). */
#include <internal/format.h>
#include <internal/reader.h>
#include <stdlib.h>
#include <wchar.h>

/* These are what scanf() returns for one directive. */
enum outcome { NO_INPUT = EOF, MISMATCH, MATCHED };

static wint_t peek_wide(struct reader *reader) {
    return reader->stream ? ungetwc(fgetwc(reader->stream), reader->stream) : __peek(reader);
}

static void take_wide(struct reader *reader) {
    reader->taken++;
    if (reader->stream)
        fgetwc(reader->stream);
}

static wchar_t decode(const char **format) {
    wchar_t c = 0;
    *format += mbtowc(&c, *format, 4);
    return c;
}

/* Whether a character is in the set that follows "%[". `end` gets the closing bracket, if any. */
static int is_in_set(wchar_t c, const char *set, const char **end) {
    int inverted = *set == '^', found = 0;
    const char *first = set + inverted, *at = first;
    while (*at && (*at != ']' || at == first)) {
        wchar_t from = decode(&at), to = from;
        const char *next = at + 1;
        if (*at == '-' && *next != ']' && (to = decode(&next)) >= from)
            at = next;
        found |= c == from || (c > from && c <= to);
    }
    *end = at;
    return found != inverted;
}

/* %c, %s and %[, for the conversion at `format`. Without `l`, the target gets UTF-8. */
static enum outcome scan_text(struct reader *reader, const char *format, size_t width, int wide,
                              char *target) {
    int terminated = *format != 'c';
    size_t count = 0;
    const char *end;
    width = width ? width : terminated ? -1 : 1;
    for (wint_t c; count < width && (c = peek_wide(reader)) != WEOF; count++) {
        if (*format == '[' ? !is_in_set(c, format + 1, &end) : terminated && is_space(c))
            break;
        take_wide(reader);
        if (target && wide)
            *(wchar_t *)target = c;
        size_t size = wide || !target ? sizeof c : wcrtomb(target, c, NULL);
        if (size == (size_t)-1)
            return NO_INPUT;
        target = target ? target + size : NULL;
    }
    if (count == 0 || (!terminated && count < width))
        return MISMATCH;
    if (target && terminated)
        store_integer(target, wide ? LONG : CHAR, 0);
    return MATCHED;
}

static enum outcome scan_narrow(struct reader *reader, const char *directive, ...) {
    va_list target;
    va_start(target, directive);
    enum outcome outcome = __scan(reader, directive, target);
    va_end(target);
    reader->limit = -1;
    return outcome;
}

/* Carries out the directive whose width is at `*format`, and moves past it. */
static enum outcome convert(struct reader *reader, const char **format, void *target) {
    const char *start = *format;
    size_t width = parse_count(format);
    enum length length = parse_length(format);
    const char *conversion = *format;
    if (*conversion == '[')
        is_in_set(0, conversion + 1, format);
    if (!**format)
        return MISMATCH;
    ++*format;
    if (*conversion == 'n') {
        if (target)
            store_integer(target, length, reader->taken);
        return MATCHED;
    }
    if (*conversion != 'c' && *conversion != '[')
        __skip_spaces(reader);
    if (peek_wide(reader) == WEOF)
        return NO_INPUT;
    if (*conversion == 'c' || *conversion == 's' || *conversion == '[')
        return scan_text(reader, conversion, width, length == LONG, target);
    char directive[*format - start + 2];
    directive[0] = '%';
    __builtin_memcpy(directive + 1, start, *format - start);
    directive[sizeof directive - 1] = 0;
    return scan_narrow(reader, directive, target ? target : &(u64){0});
}

static int scan_wide(struct reader *reader, const wchar_t *wide_format, va_list arguments) {
    size_t length = wcstombs(NULL, wide_format, 0);
    if (length == (size_t)-1)
        return EOF;
    char narrow[length + 1];
    wcstombs(narrow, wide_format, length + 1);
    int assigned = 0;
    enum outcome outcome = MATCHED;
    for (const char *format = narrow; *format && outcome == MATCHED;) {
        wchar_t c = decode(&format);
        if (c == '%' && *format != '%') {
            int number = parse_number(&format), suppressed = *format == '*';
            format += suppressed;
            void *target = suppressed ? NULL : target_of(&arguments, number);
            outcome = convert(reader, &format, target);
            assigned += outcome == MATCHED && target && format[-1] != 'n';
            continue;
        }
        format += c == '%';
        if (c == '%' || is_space(c))
            __skip_spaces(reader);
        if (is_space(c))
            continue;
        wint_t next = peek_wide(reader);
        if (next == c)
            take_wide(reader);
        else
            outcome = next == WEOF ? NO_INPUT : MISMATCH;
    }
    return outcome == NO_INPUT && assigned == 0 ? EOF : assigned;
}

int vfwscanf(FILE *stream, const wchar_t *format, va_list arguments) {
    struct reader reader = {.stream = stream, .peek_stream = __stream_peek, .limit = -1};
    return scan_wide(&reader, format, arguments);
}

int vswscanf(const wchar_t *text, const wchar_t *format, va_list arguments) {
    struct reader reader = wide_reader(text);
    return scan_wide(&reader, format, arguments);
}

int vwscanf(const wchar_t *format, va_list arguments) { return vfwscanf(stdin, format, arguments); }

int wscanf(const wchar_t *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int result = vfwscanf(stdin, format, arguments);
    va_end(arguments);
    return result;
}

int fwscanf(FILE *stream, const wchar_t *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int result = vfwscanf(stream, format, arguments);
    va_end(arguments);
    return result;
}

int swscanf(const wchar_t *text, const wchar_t *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int result = vswscanf(text, format, arguments);
    va_end(arguments);
    return result;
}
