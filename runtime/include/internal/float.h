/* IEEE 754 binary32, taken apart and put together, by the rules of <internal/double.h>. */
#pragma once
#include <internal/double.h>

#define FLOAT_INFINITY 0x7f800000U
#define FLOAT_HIDDEN 0x00800000U
#define FLOAT_QUIET 0x00400000U
#define FLOAT_FRACTION 0x007fffffU
#define FLOAT_INVALID 0xffc00000U
#define FLOAT_BIAS 127
#define FLOAT_SPECIAL 0xff

union float_view {
    float value;
    u32 bits;
};

INLINE u32 float_bits(float value) {
    union float_view view;
    view.value = value;
    return view.bits;
}

INLINE float as_float(u32 bits) {
    union float_view view;
    view.bits = bits;
    return view.value;
}

INLINE int float_exponent(u32 x) { return x >> 23 & 0xff; }
INLINE int float_is_zero(u32 x) { return x << 1 == 0; }
INLINE int float_is_nan(u32 x) { return x << 1 > FLOAT_INFINITY << 1; }
INLINE int float_is_infinite(u32 x) { return x << 1 == FLOAT_INFINITY << 1; }
INLINE int float_is_normal(u32 x) { return float_exponent(x) - 1U < FLOAT_SPECIAL - 1; }
INLINE u32 float_first_nan(u32 a, u32 b) { return (float_is_nan(a) ? a : b) | FLOAT_QUIET; }

INLINE u32 shift_right_sticky(u32 x, unsigned count) {
    return count < 32 ? x >> count | (x << 1 << (31 - count) != 0) : x != 0;
}

/* As double_unpack(), with the leading 1 at bit 23. */
INLINE u32 float_unpack(u32 x, int *exponent) {
    u32 fraction = x & FLOAT_FRACTION;
    *exponent = float_exponent(x);
    if (UNLIKELY(*exponent == 0)) {
        int shift = __builtin_clz(fraction) - 8;
        *exponent = 1 - shift;
        return fraction << shift;
    }
    return fraction | FLOAT_HIDDEN;
}

/* As double_pack(), with the leading 1 at bit 30. */
INLINE u32 float_pack(u32 sign, int exponent, u32 significand) {
    if (UNLIKELY(exponent - 1U >= FLOAT_SPECIAL - 1)) {
        if (exponent > 0)
            return sign | FLOAT_INFINITY;
        significand = shift_right_sticky(significand, 1 - exponent);
        exponent = 1;
    }
    return (sign | (exponent - 1) << 23) + ((significand + 0x3f + (significand >> 7 & 1)) >> 7);
}
