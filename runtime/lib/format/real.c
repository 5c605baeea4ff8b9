/* printf()'s %f, %e, %g and %a. The digits are exact at any precision, and ties round to even. */
#include <internal/big.h>
#include <internal/double.h>
#include <internal/format.h>

/* Any digit further than this from the point is a zero. */
enum { MAX_PLACES = 1100 };

/* The number 0.DIGITS * 10^point. The digits start with no zero, and go on with zeros for ever. */
struct decimal {
    char *digits;
    int count, point;
    int inexact; /* Whether more digits were cut off, and not all zeros. */
    char buffer[MAX_DIGITS + 16];
};

static int smaller(int a, int b) { return a < b ? a : b; }

/* Expands a finite magnitude to the given number of places after the point, which may be negative.
 */
static void expand(struct decimal *decimal, u64 magnitude, int places) {
    char *end = decimal->buffer + sizeof decimal->buffer, *start = end;
    decimal->inexact = 0;
    if (magnitude) {
        int exponent;
        u64 significand = double_unpack(magnitude, &exponent);
        int twos = exponent - DOUBLE_BIAS - 52;
        places = smaller(places, twos < 0 ? smaller(-twos, 1074) : 0);

        struct big value;
        big_set_large(&value, significand);
        decimal->inexact = __big_scale(&value, twos + places, places);
        start = __big_digits(end, &value);
    }
    decimal->digits = start;
    decimal->count = end - start;
    decimal->point = magnitude ? decimal->count - places : 1;
}

/* Rounds to `keep` digits, and drops the zeros at the end. */
static void round_to(struct decimal *decimal, int keep) {
    char *digits = decimal->digits;
    if (keep < decimal->count) {
        int beyond = decimal->inexact, odd = keep > 0 && digits[keep - 1] % 2;
        for (int i = keep + 1; i < decimal->count; i++)
            beyond |= digits[i] != '0';
        int up = keep >= 0 && digits[keep] + (beyond || odd) > '5';
        while (up && keep > 0 && digits[keep - 1] == '9')
            keep--;
        if (up && keep == 0) {
            digits[keep++] = '0';
            decimal->point++;
        }
        if (up)
            digits[keep - 1]++;
        decimal->count = keep > 0 ? keep : 0;
    }
    while (decimal->count && digits[decimal->count - 1] == '0')
        decimal->count--;
}

static void to_places(struct decimal *decimal, u64 magnitude, int places) {
    places = smaller(places, MAX_PLACES);
    expand(decimal, magnitude, places + 1);
    round_to(decimal, decimal->point + places);
}

/* Keeps the first digit and `more` after it. */
static void to_significant(struct decimal *decimal, u64 magnitude, int more) {
    int exponent = DOUBLE_BIAS;
    if (magnitude)
        double_unpack(magnitude, &exponent);
    /* 78913 / 2^18 is log10(2): this is the first digit's power of ten, or one less. */
    int power = (exponent - DOUBLE_BIAS) * 78913 >> 18;
    more = smaller(more, MAX_PLACES);
    expand(decimal, magnitude, more + 1 - power);
    round_to(decimal, more + 1);
}

/* Emits `count` digits from position `from`, which is negative among the zeros before the first. */
static void emit_digits(struct sink *sink, const struct decimal *decimal, int from, int count) {
    if (from < 0) {
        int zeros = smaller(-from, count);
        __emit_zeros(sink, zeros);
        count -= zeros;
        from = 0;
    }
    int stored = from < decimal->count ? smaller(decimal->count - from, count) : 0;
    if (stored)
        __emit(sink, decimal->digits + from, stored);
    __emit_zeros(sink, count - stored);
}

/* Text such as "e+05". */
struct suffix {
    char buffer[8];
    int length;
};

static struct suffix exponent_suffix(char letter, int exponent, int min_digits) {
    struct suffix suffix;
    char *end = suffix.buffer + sizeof suffix.buffer;
    char *start = __decimal_digits(end, exponent < 0 ? -exponent : exponent);
    while (end - start < min_digits)
        *--start = '0';
    *--start = exponent < 0 ? '-' : '+';
    *--start = letter;
    suffix.length = end - start;
    return suffix;
}

/* Emits a whole field, with the point after `point` digits and field->precision digits after it. */
static void emit_number(struct sink *sink, const struct field *field, const char *prefix,
                        const struct decimal *decimal, int point, const struct suffix *suffix) {
    int whole = point > 0 ? point : 1;
    int has_point = field->precision > 0 || field->flags & ALTERNATE;
    size_t length = (size_t)whole + has_point + field->precision + suffix->length;
    int padding = __begin_field(sink, field, prefix, length);
    emit_digits(sink, decimal, point - whole, whole);
    __emit(sink, ".", has_point);
    emit_digits(sink, decimal, point, field->precision);
    __emit(sink, suffix->buffer + sizeof suffix->buffer - suffix->length, suffix->length);
    __end_field(sink, padding);
}

static void format_decimal(struct sink *sink, struct field *field, const char *sign,
                           u64 magnitude) {
    struct decimal decimal;
    int style = to_lower(field->conversion), upper = style != field->conversion;
    int precision = field->precision < 0 ? 6 : field->precision;
    if (style == 'f') {
        to_places(&decimal, magnitude, precision);
    } else if (style == 'e') {
        to_significant(&decimal, magnitude, precision);
    } else {
        int significant = precision ? smaller(precision, 0x7ffffff0) : 1;
        to_significant(&decimal, magnitude, significant - 1);
        style = decimal.point > significant || decimal.point < -3 ? 'e' : 'f';
        int shown = field->flags & ALTERNATE ? significant : decimal.count;
        precision = shown - (style == 'e' ? 1 : decimal.point);
    }

    field->precision = precision > 0 ? precision : 0;
    struct suffix suffix = {.length = 0};
    if (style == 'e')
        suffix = exponent_suffix(upper ? 'E' : 'e', decimal.point - 1, 2);
    emit_number(sink, field, sign, &decimal, style == 'e' ? 1 : decimal.point, &suffix);
}

static void format_hexadecimal(struct sink *sink, struct field *field, const char *sign,
                               u64 magnitude) {
    enum { PLACES = 13 };
    int upper = field->conversion == 'A', biased = double_exponent(magnitude);
    int exponent = biased ? biased - DOUBLE_BIAS : magnitude ? 1 - DOUBLE_BIAS : 0;
    u64 significand = (magnitude & DOUBLE_FRACTION) | (biased ? DOUBLE_HIDDEN : 0);
    if (field->precision < 0) {
        field->precision = 0;
        for (u64 rest = significand << 12; rest; rest <<= 4)
            field->precision++;
    } else if (field->precision < PLACES) {
        int dropped = 4 * (PLACES - field->precision);
        significand += (1ULL << (dropped - 1)) - 1 + (significand >> dropped & 1);
    }

    struct decimal digits;
    digits.digits = digits.buffer;
    digits.count = PLACES + 1;
    for (int i = PLACES; i >= 0; i--, significand >>= 4)
        digits.buffer[i] = (upper ? "0123456789ABCDEF" : "0123456789abcdef")[significand & 15];
    char prefix[] = {*sign, '0', upper ? 'X' : 'x', 0};
    struct suffix suffix = exponent_suffix(upper ? 'P' : 'p', exponent, 1);
    emit_number(sink, field, prefix + !*sign, &digits, 1, &suffix);
}

void __format_real(struct sink *sink, struct field *field, double value) {
    u64 bits = double_bits(value);
    const char *sign = sign_text(field, double_sign(bits) != 0);
    if (!double_is_finite(bits)) {
        int upper = field->conversion < 'a';
        field->flags &= ~ZEROS;
        int padding = __begin_field(sink, field, sign, 3);
        __emit(sink, double_is_nan(bits) ? (upper ? "NAN" : "nan") : (upper ? "INF" : "inf"), 3);
        __end_field(sink, padding);
    } else if (to_lower(field->conversion) == 'a') {
        format_hexadecimal(sink, field, sign, double_magnitude(bits));
    } else {
        format_decimal(sink, field, sign, double_magnitude(bits));
    }
}
