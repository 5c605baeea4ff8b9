/* Text to floating point, correctly rounded. The digits make a big integer, which is scaled exactly
   to 63 or 64 bits and a sticky bit. That is rounded once, to the format that was asked for. */
#include <errno.h>
#include <internal/big.h>
#include <internal/float.h>
#include <internal/reader.h>
#include <stdlib.h>

/* Far outside any format, yet safe to add to. */
enum { HUGE_SCALE = 100000000 };

/* A finite number is integer * 2^scale. */
struct real {
    enum { FINITE, INFINITE, NOT_A_NUMBER } kind;
    u32 sign;
    u64 integer;
    int scale;
};

/* The number is value * base^exponent, and a little more if `inexact`. */
struct digits {
    struct big value;
    int count, exponent, inexact;
};

static int take_word(struct reader *reader, const char *word) {
    while (*word)
        if (!__take_if(reader, *word++))
            return 0;
    accept(reader);
    return 1;
}

static void skip_nan_payload(struct reader *reader) {
    if (!__take_if(reader, '('))
        return;
    while (digit_value(__peek(reader)) < 36 || __peek(reader) == '_')
        take(reader);
    take_word(reader, ")");
}

/* Returns whether there was any digit. */
static int read_digits(struct reader *reader, unsigned base, struct digits *digits) {
    int any = 0, after_point = 0, limit = base == 10 ? MAX_DIGITS : 17;
    digits->value.length = digits->count = digits->exponent = digits->inexact = 0;
    for (;;) {
        int c = __peek(reader);
        unsigned digit = digit_value(c);
        if (c == '.' && !after_point) {
            after_point = 1;
        } else if (digit >= base) {
            return any;
        } else if (digits->count < limit) {
            any = 1;
            __big_multiply_add(&digits->value, base, digit);
            digits->count += digits->value.length > 0;
            digits->exponent -= after_point;
        } else {
            digits->inexact |= digit != 0;
            digits->exponent += !after_point;
        }
        take(reader);
        if (any)
            accept(reader);
    }
}

static int read_exponent(struct reader *reader, int letter) {
    if (!__take_if(reader, letter))
        return 0;
    int negative = take_sign(reader), value = 0;
    for (int c; is_digit(c = __peek(reader)); accept(reader)) {
        take(reader);
        if (value < HUGE_SCALE)
            value = value * 10 + (c - '0');
    }
    return negative ? -value : value;
}

/* Reduces digits * 2^twos * 5^fives to real->integer and real->scale. */
static void to_binary(struct digits *digits, int twos, int fives, struct real *real) {
    struct big *value = &digits->value;
    if (!value->length)
        return;
    /* 2378 / 1024 is just over log2(5): this leaves at least 64 bits after the division. */
    int room = fives < 0 ? 65 + (-fives * 2378 >> 10) - big_bits(value) : 0;
    int inexact = digits->inexact | __big_scale(value, room, fives);
    int excess = big_bits(value) - 64;
    inexact |= __big_scale(value, -excess, 0);
    real->integer = join(value->words[1], value->words[0] | inexact);
    real->scale = twos - room + excess;
}

static void read_finite(struct reader *reader, struct real *real) {
    struct digits digits;
    int zero = take_word(reader, "0");
    if (zero && __take_if(reader, 'x')) {
        if (read_digits(reader, 16, &digits))
            to_binary(&digits, 4 * digits.exponent + read_exponent(reader, 'p'), 0, real);
        return;
    }
    if (!read_digits(reader, 10, &digits) && !zero)
        return;
    accept(reader);
    int exponent = digits.exponent + read_exponent(reader, 'e');
    int magnitude = exponent + digits.count;
    if (magnitude > 310 || magnitude < -325)
        to_binary(&digits, magnitude > 0 ? HUGE_SCALE : -HUGE_SCALE, 0, real);
    else
        to_binary(&digits, exponent, exponent, real);
}

static struct real read_real(struct reader *reader) {
    struct real real = {FINITE, take_sign(reader) ? SIGN_BIT : 0, 0, 0};
    size_t start = reader->taken;
    int first = to_lower(__peek(reader));
    if (first == 'i' && take_word(reader, "inf")) {
        real.kind = INFINITE;
        take_word(reader, "inity");
    } else if (first == 'n' && take_word(reader, "nan")) {
        real.kind = NOT_A_NUMBER;
        skip_nan_payload(reader);
    } else if (reader->taken == start) { /* Not "in5" or the like. */
        read_finite(reader, &real);
    }
    if (reader->accepted <= start)
        real.sign = 0;
    return real;
}

/* Whether a number underflows in a format with `precision` bits, whose least normal number is
   2^least: it stays below that when rounded to all those bits, and a subnormal does not hold it. */
static int underflows(struct real real, int precision, int least) {
    int carries = real.integer >= ~0ULL << (63 - precision);
    int lost_bits = least - (precision - 1) - real.scale;
    return real.integer && real.scale + 63 + carries < least &&
           (lost_bits >= 64 || real.integer << (64 - lost_bits));
}

double __read_double(struct reader *reader) {
    struct real real = read_real(reader);
    if (real.kind != FINITE)
        return as_double(double_with_sign(
            real.sign, real.kind == INFINITE ? DOUBLE_INFINITY : DOUBLE_INFINITY | DOUBLE_QUIET));
    double value = __round_to_double(real.sign, real.integer, real.scale);
    if (double_is_infinite(double_bits(value)) || underflows(real, 53, -1022))
        errno = ERANGE;
    return value;
}

float __read_float(struct reader *reader) {
    struct real real = read_real(reader);
    if (real.kind != FINITE)
        return as_float(real.sign | FLOAT_INFINITY | (real.kind == INFINITE ? 0 : FLOAT_QUIET));
    float value = __round_to_float(real.sign, real.integer, real.scale);
    if (float_is_infinite(float_bits(value)) || underflows(real, 24, -126))
        errno = ERANGE;
    return value;
}

double strtod(const char *text, char **end) {
    struct reader reader = string_reader(text);
    __skip_spaces(&reader);
    double value = __read_double(&reader);
    if (end)
        *end = (char *)text + reader.accepted;
    return value;
}

float strtof(const char *text, char **end) {
    struct reader reader = string_reader(text);
    __skip_spaces(&reader);
    float value = __read_float(&reader);
    if (end)
        *end = (char *)text + reader.accepted;
    return value;
}

long double strtold(const char *text, char **end) { return strtod(text, end); }
double atof(const char *text) { return strtod(text, NULL); }
