/* Conversions to integers, which drop the fraction. C leaves a value out of range undefined: here
   it gives the nearest limit, and a NaN gives 0. */
#include <internal/float.h>

/* A number of either format: significand * 2^(exponent - 63). */
struct parts {
    int negative, is_nan, exponent;
    u64 significand;
};

INLINE struct parts double_parts(double x) {
    u64 a = double_bits(x);
    return (struct parts){high(a) >> 31, double_is_nan(a), double_exponent(a) - DOUBLE_BIAS,
                          a << 11 | DOUBLE_SIGN};
}

INLINE struct parts float_parts(float x) {
    u32 a = float_bits(x);
    return (struct parts){a >> 31, float_is_nan(a), float_exponent(a) - FLOAT_BIAS,
                          join(a << 8 | SIGN_BIT, 0)};
}

INLINE u32 to_signed32(struct parts x) {
    if (x.exponent < 0)
        return 0;
    if (UNLIKELY(x.exponent >= 31))
        return x.is_nan ? 0 : SIGN_BIT - !x.negative;
    u32 magnitude = high(x.significand) >> (31 - x.exponent);
    return x.negative ? -magnitude : magnitude;
}

INLINE u32 to_unsigned32(struct parts x) {
    if (x.exponent < 0 || x.negative)
        return 0;
    if (UNLIKELY(x.exponent >= 32))
        return x.is_nan ? 0 : ~0U;
    return high(x.significand) >> (31 - x.exponent);
}

INLINE u64 to_signed64(struct parts x) {
    if (x.exponent < 0)
        return 0;
    if (UNLIKELY(x.exponent >= 63))
        return x.is_nan ? 0 : DOUBLE_SIGN - !x.negative;
    u64 magnitude = x.significand >> (63 - x.exponent);
    return x.negative ? -magnitude : magnitude;
}

INLINE u64 to_unsigned64(struct parts x) {
    if (x.exponent < 0 || x.negative)
        return 0;
    if (UNLIKELY(x.exponent >= 64))
        return x.is_nan ? 0 : ~0ULL;
    return x.significand >> (63 - x.exponent);
}

int __fixdfsi(double x) { return to_signed32(double_parts(x)); }
u32 __fixunsdfsi(double x) { return to_unsigned32(double_parts(x)); }
i64 __fixdfdi(double x) { return to_signed64(double_parts(x)); }
u64 __fixunsdfdi(double x) { return to_unsigned64(double_parts(x)); }

int __fixsfsi(float x) { return to_signed32(float_parts(x)); }
u32 __fixunssfsi(float x) { return to_unsigned32(float_parts(x)); }
i64 __fixsfdi(float x) { return to_signed64(float_parts(x)); }
u64 __fixunssfdi(float x) { return to_unsigned64(float_parts(x)); }
