/* Conversions between float and double. */
#include <internal/float.h>

double __extendsfdf2(float x) {
    u32 a = float_bits(x), sign = a & SIGN_BIT;
    if (UNLIKELY(float_is_zero(a)))
        return as_double(double_with_sign(sign, 0));
    int exponent;
    u64 fraction = (u64)(float_unpack(a, &exponent) & FLOAT_FRACTION) << 29;
    if (UNLIKELY(exponent == FLOAT_SPECIAL))
        return as_double(
            double_with_sign(sign, DOUBLE_INFINITY | fraction | (fraction ? DOUBLE_QUIET : 0)));
    return as_double(join(sign | (exponent - FLOAT_BIAS + DOUBLE_BIAS) << 20, 0) | fraction);
}

float __truncdfsf2(double x) {
    u64 a = double_bits(x);
    u32 sign = double_sign(a), fraction = (a & DOUBLE_FRACTION) >> 22;
    if (UNLIKELY(double_is_nan(a)))
        return as_float(sign | FLOAT_INFINITY | FLOAT_QUIET | fraction >> 7);
    /* Zeros and subnormals underflow, and infinities overflow, whatever their leading bit. */
    int exponent = double_exponent(a) - DOUBLE_BIAS + FLOAT_BIAS;
    return as_float(float_pack(sign, exponent, 1 << 30 | fraction | (low(a) << 10 != 0)));
}
