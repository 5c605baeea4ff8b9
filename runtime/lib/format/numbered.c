/* POSIX's numbered arguments of printf(): %n$ and *n$.

   Where an argument lies depends on the sizes of those before it, which only the whole format
   tells. So the format is read for the sizes, then the arguments are fetched, and then each
   directive goes back to __format() without its numbers. */
#define __cpu0_any_format 1
#include <errno.h>
#include <internal/format.h>
#include <string.h>

enum { MOST_ARGUMENTS = 4096 };

/* A width or a precision: the argument of that number or, if the number is 0, the value. */
struct amount {
    int number, value;
};

struct directive {
    const char *start, *flags, *flags_end, *length, *end;
    struct amount width, precision;
    int number; /* 0 if it converts no argument. */
    int is_wide;
};

struct cursor {
    const char *at;
    int unnumbered; /* As in glibc, arguments without a number are counted from the first. */
};

static struct amount parse_amount(struct cursor *cursor) {
    if (*cursor->at != '*')
        return (struct amount){.value = parse_count(&cursor->at)};
    cursor->at++;
    int number = parse_number(&cursor->at);
    return (struct amount){.number = number ? number : ++cursor->unnumbered};
}

/* Finds the next directive, if there is one. */
static int next_directive(struct cursor *cursor, struct directive *it) {
    if (!(it->start = strchr(cursor->at, '%')))
        return 0;
    cursor->at = it->start + 1;
    it->number = parse_number(&cursor->at);
    it->flags = cursor->at;
    it->flags_end = cursor->at += strspn(cursor->at, "-+ #0'");
    it->width = parse_amount(cursor);
    it->precision = (struct amount){.value = -1};
    if (*cursor->at == '.') {
        cursor->at++;
        it->precision = parse_amount(cursor);
    }
    it->length = cursor->at;
    enum length length = parse_length(&cursor->at);
    char conversion = *cursor->at;
    it->end = cursor->at += conversion != 0;

    int is_real = conversion && strchr("aefgAEFG", conversion);
    int is_integer = conversion && strchr("diouxXbB", conversion);
    it->is_wide = is_real || (is_integer && length == LONG_LONG);
    if (!is_real && !is_integer && !(conversion && strchr("cspn", conversion)))
        it->number = 0;
    else if (!it->number)
        it->number = ++cursor->unnumbered;
    return 1;
}

static int larger(int a, int b) { return a > b ? a : b; }

static int count_arguments(const char *format) {
    int count = 0;
    struct directive it;
    for (struct cursor cursor = {format}; next_directive(&cursor, &it);)
        count = larger(larger(count, it.number), larger(it.width.number, it.precision.number));
    return count;
}

/* Fills in values[1] to values[count]. A double has the place and the bits of a 64-bit integer. */
static void fetch(const char *format, u64 *values, int count, va_list arguments) {
    struct directive it;
    memset(values, 0, (count + 1) * sizeof *values);
    for (struct cursor cursor = {format}; next_directive(&cursor, &it);)
        values[it.number] |= it.is_wide;
    for (int i = 1; i <= count; i++)
        values[i] = values[i] ? va_arg(arguments, u64) : va_arg(arguments, u32);
}

static void format_plainly(struct sink *sink, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    __format(sink, format, arguments);
    va_end(arguments);
}

static void convert(struct sink *sink, const struct directive *it, const u64 *values) {
    /* "%2$-*1$lld" becomes "%-*.*lld". */
    size_t flags = it->flags_end - it->flags, rest = it->end - it->length;
    char plain[1 + flags + 3 + rest + 1];
    plain[0] = '%';
    memcpy(plain + 1, it->flags, flags);
    memcpy(plain + 1 + flags, "*.*", 3);
    memcpy(plain + 4 + flags, it->length, rest);
    plain[4 + flags + rest] = 0;

    int width = it->width.number ? (int)values[it->width.number] : it->width.value;
    int precision = it->precision.number ? (int)values[it->precision.number] : it->precision.value;
    if (it->is_wide)
        format_plainly(sink, plain, width, precision, values[it->number]);
    else if (it->number || strchr("%m", it->length[0]) /* Or the end, which is an error. */)
        format_plainly(sink, plain, width, precision, low(values[it->number]));
    else
        __emit(sink, it->start, it->end - it->start);
}

void __format_numbered(struct sink *sink, const char *format, va_list arguments) {
    int count = count_arguments(format);
    if (count > MOST_ARGUMENTS) {
        errno = EINVAL;
        sink->failed = 1;
        return;
    }
    u64 values[count + 1];
    fetch(format, values, count, arguments);
    struct directive it;
    for (struct cursor cursor = {format}; next_directive(&cursor, &it); format = it.end) {
        __emit(sink, format, it.start - format);
        convert(sink, &it, values);
    }
    __emit(sink, format, strlen(format));
}
