/* 64-bit division on a 32-bit divider: Knuth's algorithm D (TAOCP 4.3.1), with 16-bit digits. */
#pragma once
#include <internal/bits.h>

/* One quotient digit of (*rest << 16 | digit) / divisor, leaving the remainder in *rest.
   Needs the divisor's top bit set, and *rest < divisor. */
INLINE u32 divide_digit(u32 *rest, u32 digit, u32 divisor) {
    u32 quotient = *rest / (divisor >> 16);
    u32 have = *rest % (divisor >> 16) << 16 | digit;
    u32 owed = quotient * (divisor & 0xffff);
    if (have < owed) {
        /* The estimate ignored the divisor's low half, and is one or two too large. */
        quotient--;
        if (owed - have > divisor) {
            quotient--;
            have += divisor;
        }
        have += divisor;
    }
    *rest = have - owed;
    return quotient;
}

/* (upper:lower) / divisor, where upper < divisor, so that the quotient fits a word. */
INLINE u32 divide_narrow(u32 upper, u32 lower, u32 divisor, u32 *remainder) {
    if (divisor <= 0xffff) {
        u32 first = upper << 16 | lower >> 16;
        u32 second = first % divisor << 16 | (lower & 0xffff);
        u32 quotient = first / divisor << 16;
        *remainder = second % divisor;
        return quotient | second / divisor;
    }
    int shift = __builtin_clz(divisor);
    u32 rest = upper << shift | lower >> 1 >> (31 - shift);
    divisor <<= shift;
    lower <<= shift;
    u32 quotient = divide_digit(&rest, lower >> 16, divisor) << 16;
    quotient |= divide_digit(&rest, lower & 0xffff, divisor);
    *remainder = rest >> shift;
    return quotient;
}

/* Division by a divisor of more than 32 bits. The quotient fits a word. */
u32 __divide_by_large(u64 dividend, u64 divisor);

INLINE u64 divide_by_word(u64 dividend, u32 divisor, u32 *remainder) {
    u32 upper = high(dividend), upper_quotient = 0;
    if (upper == 0) {
        *remainder = low(dividend) % divisor;
        return low(dividend) / divisor;
    }
    if (upper >= divisor) {
        upper_quotient = upper / divisor;
        upper %= divisor;
    }
    return join(upper_quotient, divide_narrow(upper, low(dividend), divisor, remainder));
}
