/* Text to integers. */
#include <errno.h>
#include <internal/digits.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>

/* Takes a leading 0 or 0x, and settles the base if it was left open. */
static unsigned read_prefix(struct reader *reader, unsigned base) {
    if ((base != 0 && base != 16) || !__take_if(reader, '0'))
        return base ? base : 10;
    accept(reader);
    return __take_if(reader, 'x') || base == 16 ? 16 : 8;
}

u64 __read_integer(struct reader *reader, unsigned base, u64 max, int is_signed) {
    int negative = take_sign(reader);
    return read_digits(reader, read_prefix(reader, base), negative, max, is_signed);
}

u64 __convert_integer(struct reader *reader, unsigned base, u64 max, int is_signed) {
    if (base == 1 || base > 36) {
        errno = EINVAL;
        return 0;
    }
    __skip_spaces(reader);
    return __read_integer(reader, base, max, is_signed);
}

static u64 convert(const char *text, char **end, unsigned base, u64 max, int is_signed) {
    struct reader reader = string_reader(text);
    u64 value = __convert_integer(&reader, base, max, is_signed);
    if (end)
        *end = (char *)text + reader.accepted;
    return value;
}

long strtol(const char *text, char **end, int base) {
    return convert(text, end, base, LONG_MAX, 1);
}

unsigned long strtoul(const char *text, char **end, int base) {
    return convert(text, end, base, ULONG_MAX, 0);
}

long long strtoll(const char *text, char **end, int base) {
    return convert(text, end, base, LLONG_MAX, 1);
}

unsigned long long strtoull(const char *text, char **end, int base) {
    return convert(text, end, base, ULLONG_MAX, 0);
}

intmax_t strtoimax(const char *text, char **end, int base) { return strtoll(text, end, base); }
uintmax_t strtoumax(const char *text, char **end, int base) { return strtoull(text, end, base); }
int atoi(const char *text) { return strtol(text, NULL, 10); }
long atol(const char *text) { return strtol(text, NULL, 10); }
long long atoll(const char *text) { return strtoll(text, NULL, 10); }
