/* What the parts of printf() share, and the little that scanf() has in common with them. */
#pragma once
#include <internal/ascii.h>
#include <internal/big.h>
#include <internal/common.h>
#include <stdarg.h>

/* The driver sets this for a program that may need the rarer conversions: those with numbered
   arguments, %b, %m and %wN. It does so in each source file whose own text has the name. */
#ifndef __cpu0_any_format
#define __cpu0_any_format 0
#endif

/* Where the text goes. The caller of __format() makes this the first member of its own state. */
struct sink {
    int (*write)(struct sink *sink, const char *text, size_t length); /* 0 on failure. */
    size_t count;
    int failed;
    int is_wide; /* The text is still UTF-8, but widths and precisions count characters. */
};

enum { LEFT = 1, PLUS = 2, SPACE = 4, ALTERNATE = 8, ZEROS = 16 };

/* One conversion specification. */
struct field {
    unsigned flags;
    int width;
    int precision; /* Negative if there is none. */
    char conversion;
};

int __format(struct sink *sink, const char *format, va_list arguments);
void __format_numbered(struct sink *sink, const char *format, va_list arguments);
void __format_real(struct sink *sink, struct field *field, double value);

void __emit(struct sink *sink, const char *text, size_t length);
void __emit_zeros(struct sink *sink, int count);

/* Starts a field whose text is a prefix, such as "-0x", and `length` more characters: emits the
   prefix and any padding around it. Returns what to pass to __end_field() after the rest. */
int __begin_field(struct sink *sink, const struct field *field, const char *prefix, size_t length);
void __end_field(struct sink *sink, int padding);

/* Writes the digits of a value, none for zero, so that they stop at `end`. Returns their start. */
char *__decimal_digits(char *end, u32 value);
char *__big_digits(char *end, struct big *value); /* Destroys the value. */

/* Whether a byte of UTF-8 is not the first of its character. */
INLINE int is_continuation(char byte) { return (byte & 0xc0) == 0x80; }

INLINE const char *sign_text(const struct field *field, int negative) {
    return negative ? "-" : field->flags & PLUS ? "+" : field->flags & SPACE ? " " : "";
}

/* `long`, `size_t` and `ptrdiff_t` are as wide as `int`, and `long double` is `double`. */
enum length { CHAR, SHORT, PLAIN, LONG, LONG_LONG, ALLOCATING /* scanf()'s `m`. */ };

extern int __is_c23_scan; /* Set during a scanf() that a C23 program has called. */

/* C23's wN and wfN, from after the `w`. For an N that no type has, it returns null. */
const char *__parse_bits(const char *format, enum length *length);

INLINE enum length parse_length(const char **format) {
    const char *at = *format;
    enum length length = PLAIN;
    if (*at == 'h' || *at == 'l') {
        int doubled = at[1] == *at;
        length = *at == 'h' ? SHORT - doubled : LONG + doubled;
        at += 1 + doubled;
    } else if (*at == 'j' || *at == 'L') {
        length = LONG_LONG;
        at++;
    } else if (*at == 'z' || *at == 't') {
        at++;
#if __cpu0_any_format
    } else if (*at == 'w') {
        enum length exact;
        const char *end = __parse_bits(at + 1, &exact);
        if (end)
            at = end, length = exact;
#endif
    }
    *format = at;
    return length;
}

/* A run of digits, maybe empty. One that is too large gives the largest int. */
INLINE int parse_count(const char **format) {
    unsigned count = 0;
    for (; is_digit(**format); ++*format)
        count = count > 0x7fffffff / 10 ? 0x7fffffff : count * 10 + (**format - '0');
    return count > 0x7fffffff ? 0x7fffffff : count;
}

/* The n of an "n$", which is then skipped; or else 0. */
INLINE int parse_number(const char **format) {
    const char *end = *format;
    int number = parse_count(&end);
    if (*end != '$' || !number)
        return 0;
    *format = end + 1;
    return number;
}

INLINE void store_integer(void *place, enum length length, u64 value) {
    if (length == CHAR)
        *(char *)place = value;
    else if (length == SHORT)
        *(short *)place = value;
    else if (length == LONG_LONG)
        *(u64 *)place = value;
    else
        *(any_word *)place = value;
}
