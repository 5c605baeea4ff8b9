/* Text to integers as in C23, which adds the prefix 0b. Earlier programs must read "0b1" as 0, so
   these functions have names of their own, to which the headers lead. */
#include <internal/digits.h>
#include <limits.h>

static unsigned read_prefix(struct reader *reader, unsigned base) {
    if ((base != 0 && base != 2 && base != 16) || !__take_if(reader, '0'))
        return base ? base : 10;
    accept(reader);
    if (base != 2 && __take_if(reader, 'x'))
        return 16;
    if (base != 16 && __take_if(reader, 'b'))
        return 2;
    return base ? base : 8;
}

u64 __read_c23_integer(struct reader *reader, unsigned base, u64 max, int is_signed) {
    int negative = take_sign(reader);
    return read_digits(reader, read_prefix(reader, base), negative, max, is_signed);
}

/* `end` points at a pointer to the kind of character that the reader has. */
static u64 convert(struct reader reader, void *end, unsigned base, u64 max) {
    u64 value = 0;
    if (base == 1 || base > 36) {
        errno = EINVAL;
    } else {
        __skip_spaces(&reader);
        value = __read_c23_integer(&reader, base, max, max == LONG_MAX || max == LLONG_MAX);
    }
    if (end && reader.text)
        *(const char **)end = reader.text + reader.accepted;
    else if (end)
        *(const wchar_t **)end = reader.wide_text + reader.accepted;
    return value;
}

long __c23_strtol(const char *text, char **end, int base) {
    return convert(string_reader(text), end, base, LONG_MAX);
}

unsigned long __c23_strtoul(const char *text, char **end, int base) {
    return convert(string_reader(text), end, base, ULONG_MAX);
}

i64 __c23_strtoll(const char *text, char **end, int base) {
    return convert(string_reader(text), end, base, LLONG_MAX);
}

u64 __c23_strtoull(const char *text, char **end, int base) {
    return convert(string_reader(text), end, base, ULLONG_MAX);
}

long __c23_wcstol(const wchar_t *text, wchar_t **end, int base) {
    return convert(wide_reader(text), end, base, LONG_MAX);
}

unsigned long __c23_wcstoul(const wchar_t *text, wchar_t **end, int base) {
    return convert(wide_reader(text), end, base, ULONG_MAX);
}

i64 __c23_wcstoll(const wchar_t *text, wchar_t **end, int base) {
    return convert(wide_reader(text), end, base, LLONG_MAX);
}

u64 __c23_wcstoull(const wchar_t *text, wchar_t **end, int base) {
    return convert(wide_reader(text), end, base, ULLONG_MAX);
}
