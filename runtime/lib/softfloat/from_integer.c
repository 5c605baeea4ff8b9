/* Conversions from integers. */
#include <internal/float.h>

double __round_to_double(u32 sign, u64 integer, int scale) {
    if (integer == 0)
        return as_double(double_with_sign(sign, 0));
    int zeros = leading_zeros64(integer);
    int exponent = scale + DOUBLE_BIAS + 63 - zeros;
    return as_double(double_pack(sign, exponent, align_for_packing(integer, zeros)));
}

float __round_to_float(u32 sign, u64 integer, int scale) {
    if (integer == 0)
        return as_float(sign);
    int zeros = leading_zeros64(integer);
    u64 aligned = align_for_packing(integer, zeros);
    int exponent = scale + FLOAT_BIAS + 63 - zeros;
    return as_float(float_pack(sign, exponent, high(aligned) | (low(aligned) != 0)));
}

INLINE double word_to_double(u32 sign, u32 magnitude) {
    if (magnitude == 0)
        return as_double(0);
    int zeros = __builtin_clz(magnitude);
    magnitude <<= zeros;
    /* The leading 1 adds to the exponent. */
    u32 upper = (sign | (DOUBLE_BIAS + 30 - zeros) << 20) + (magnitude >> 11);
    return as_double(join(upper, magnitude << 21));
}

INLINE float word_to_float(u32 sign, u32 magnitude) {
    if (magnitude == 0)
        return as_float(0);
    int zeros = __builtin_clz(magnitude);
    magnitude <<= zeros;
    return as_float(float_pack(sign, FLOAT_BIAS + 31 - zeros, magnitude >> 1 | (magnitude & 1)));
}

double __floatsidf(int x) { return word_to_double(x & SIGN_BIT, x < 0 ? -(u32)x : (u32)x); }
double __floatunsidf(u32 x) { return word_to_double(0, x); }
float __floatsisf(int x) { return word_to_float(x & SIGN_BIT, x < 0 ? -(u32)x : (u32)x); }
float __floatunsisf(u32 x) { return word_to_float(0, x); }

INLINE u64 magnitude_of(i64 x) { return x < 0 ? -(u64)x : (u64)x; }

double __floatdidf(i64 x) { return __round_to_double(high(x) & SIGN_BIT, magnitude_of(x), 0); }
double __floatundidf(u64 x) { return __round_to_double(0, x, 0); }
float __floatdisf(i64 x) { return __round_to_float(high(x) & SIGN_BIT, magnitude_of(x), 0); }
float __floatundisf(u64 x) { return __round_to_float(0, x, 0); }
