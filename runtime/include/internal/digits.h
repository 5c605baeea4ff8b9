/* The parts of reading an integer that are the same in every edition of C. */
#pragma once
#include <errno.h>
#include <internal/reader.h>

/* Takes the digits that follow the sign and the prefix. */
INLINE u64 read_digits(struct reader *reader, unsigned base, int negative, u64 max, int is_signed) {
    int overflow = 0;
    u64 value = 0;
    for (unsigned digit; (digit = digit_value(__peek(reader))) < base; accept(reader)) {
        take(reader);
        u64 lower = product(low(value), base) + digit;
        u64 upper = (high(value) ? product(high(value), base) : 0) + high(lower);
        overflow |= high(upper) != 0;
        value = join(low(upper), low(lower));
    }
    if (is_signed)
        max += negative;
    if (overflow || value > max) {
        errno = ERANGE;
        return is_signed && negative ? -max : max;
    }
    return negative ? -value : value;
}
