/* IEEE 754 binary64, taken apart and put together.

   Rounding is to nearest, ties to even. An operation on a NaN returns the first such operand, made
   quiet, and an invalid one returns the quiet NaN with its sign set. IEEE 754 leaves both choices
   open; these are x86-64's, so that a program prints the same there and here. */
#pragma once
#include <internal/bits.h>

#define SIGN_BIT 0x80000000U /* Of a float, or of a double's high word. */

#define DOUBLE_SIGN 0x8000000000000000ULL
#define DOUBLE_INFINITY 0x7ff0000000000000ULL
#define DOUBLE_ONE 0x3ff0000000000000ULL
#define DOUBLE_HIDDEN 0x0010000000000000ULL
#define DOUBLE_QUIET 0x0008000000000000ULL
#define DOUBLE_FRACTION 0x000fffffffffffffULL
#define DOUBLE_INVALID 0xfff8000000000000ULL
#define DOUBLE_BIAS 1023
#define DOUBLE_SPECIAL 0x7ff /* The exponent of infinities and NaNs. */

union double_view {
    double value;
    u64 bits;
};

INLINE u64 double_bits(double value) {
    union double_view view;
    view.value = value;
    return view.bits;
}

INLINE double as_double(u64 bits) {
    union double_view view;
    view.bits = bits;
    return view.value;
}

INLINE u32 double_sign(u64 x) { return high(x) & SIGN_BIT; }
INLINE int double_exponent(u64 x) { return high(x) >> 20 & 0x7ff; }
INLINE u64 double_magnitude(u64 x) { return x & ~DOUBLE_SIGN; }
INLINE u64 double_with_sign(u32 sign, u64 magnitude) { return join(sign, 0) | magnitude; }
INLINE int double_is_zero(u64 x) { return (high(x) << 1 | low(x)) == 0; }
INLINE int double_is_nan(u64 x) { return (high(x) << 1 | (low(x) != 0)) > 0xffe00000; }
INLINE int double_is_infinite(u64 x) { return double_magnitude(x) == DOUBLE_INFINITY; }
INLINE int double_is_finite(u64 x) { return double_exponent(x) != DOUBLE_SPECIAL; }
INLINE int double_is_normal(u64 x) { return double_exponent(x) - 1U < DOUBLE_SPECIAL - 1; }
INLINE u64 double_first_nan(u64 a, u64 b) { return (double_is_nan(a) ? a : b) | DOUBLE_QUIET; }

/* The significand of a finite x other than zero, with its leading 1 at bit 52. The biased exponent
   goes to *exponent, and is below 1 for a subnormal. */
INLINE u64 double_unpack(u64 x, int *exponent) {
    u64 fraction = x & DOUBLE_FRACTION;
    *exponent = double_exponent(x);
    if (UNLIKELY(*exponent == 0)) {
        int shift = leading_zeros64(fraction) - 11;
        *exponent = 1 - shift;
        return fraction << shift;
    }
    return fraction | DOUBLE_HIDDEN;
}

/* The double nearest to significand * 2^(exponent - 1023 - 62). The leading 1 must be at bit 62,
   unless the exponent is 1. Of the ten bits that are rounded away, the lowest may be sticky. */
INLINE u64 double_pack(u32 sign, int exponent, u64 significand) {
    if (UNLIKELY(exponent - 1U >= DOUBLE_SPECIAL - 1)) {
        if (exponent > 0)
            return double_with_sign(sign, DOUBLE_INFINITY);
        significand = shift_right_sticky64(significand, 1 - exponent);
        exponent = 1;
    }
    u64 rounded = (significand + (0x1ff + (low(significand) >> 10 & 1))) >> 10;
    /* The leading 1 adds to the exponent, and so does a carry out of the rounding. */
    return join((sign | (exponent - 1) << 20) + high(rounded), low(rounded));
}

/* For double_pack(): moves the leading 1 of x from bit 63 - zeros to bit 62. */
INLINE u64 align_for_packing(u64 x, int zeros) {
    return zeros ? x << (zeros - 1) : x >> 1 | (x & 1);
}

/* The double, or the float, nearest to integer * 2^scale. These two are not inlined. */
double __round_to_double(u32 sign, u64 integer, int scale);
float __round_to_float(u32 sign, u64 integer, int scale);
