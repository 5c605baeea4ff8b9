/* Unsigned 64-bit division. A zero divisor reaches a division of words, and fails there. */
#include <internal/divide.h>

NOINLINE u32 __divide_by_large(u64 dividend, u64 divisor) {
    if (dividend < divisor)
        return 0;
    /* Dividing by the divisor's top 32 bits gives the quotient, or one more. The dividend is
       halved so that this division cannot overflow. */
    int shift = __builtin_clz(high(divisor));
    u64 half = dividend >> 1;
    u32 unused;
    u32 quotient = divide_narrow(high(half), low(half), high(divisor << shift), &unused);
    quotient = (quotient >> (31 - shift)) - 1;
    return quotient + (dividend - quotient * divisor >= divisor);
}

u64 __udivdi3(u64 dividend, u64 divisor) {
    if (UNLIKELY(high(divisor)))
        return __divide_by_large(dividend, divisor);
    u32 unused;
    return divide_by_word(dividend, low(divisor), &unused);
}

u64 __umoddi3(u64 dividend, u64 divisor) {
    if (UNLIKELY(high(divisor)))
        return dividend - __divide_by_large(dividend, divisor) * divisor;
    u32 remainder;
    divide_by_word(dividend, low(divisor), &remainder);
    return remainder;
}
