/* The four operations on floats. They follow those on doubles, with a significand of one word. */
#include <internal/float.h>

float __addsf3(float x, float y) {
    u32 a = float_bits(x), b = float_bits(y);
    if (a << 1 < b << 1) {
        a = float_bits(y);
        b = float_bits(x);
    }

    int exponent = float_exponent(a), small_exponent = float_exponent(b);
    if (UNLIKELY(exponent == FLOAT_SPECIAL)) {
        if (float_is_nan(a))
            return as_float(float_first_nan(float_bits(x), float_bits(y)));
        return as_float((a ^ b) == SIGN_BIT ? FLOAT_INVALID : a);
    }
    u32 large = (a << 8 | SIGN_BIT) >> 1, small = (b << 8 | SIGN_BIT) >> 1;
    if (UNLIKELY(small_exponent == 0)) {
        if (float_is_zero(b))
            return as_float(float_is_zero(a) ? a & b : a);
        small -= FLOAT_HIDDEN << 7;
        small_exponent = 1;
        if (exponent == 0) {
            large -= FLOAT_HIDDEN << 7;
            exponent = 1;
        }
    }
    small = shift_right_sticky(small, exponent - small_exponent);

    u32 sum;
    if ((int)(a ^ b) < 0) {
        sum = large - small;
        if (sum == 0)
            return as_float(0);
        int shift = __builtin_clz(sum) - 1;
        sum <<= shift;
        exponent -= shift;
    } else {
        sum = large + small;
        u32 carry = sum >> 31;
        sum = sum >> carry | (sum & carry);
        exponent += carry;
    }
    return as_float(float_pack(a & SIGN_BIT, exponent, sum));
}

float __subsf3(float x, float y) {
    u32 b = float_bits(y);
    return __addsf3(x, as_float(float_is_nan(b) ? b : b ^ SIGN_BIT));
}

float __negsf2(float x) { return as_float(float_bits(x) ^ SIGN_BIT); }

float __mulsf3(float x, float y) {
    u32 a = float_bits(x), b = float_bits(y), sign = (a ^ b) & SIGN_BIT;
    if (UNLIKELY(!float_is_normal(a) || !float_is_normal(b))) {
        int by_zero = float_is_zero(a) || float_is_zero(b);
        if (float_is_nan(a) || float_is_nan(b))
            return as_float(float_first_nan(a, b));
        if (float_is_infinite(a) || float_is_infinite(b))
            return as_float(by_zero ? FLOAT_INVALID : sign | FLOAT_INFINITY);
        if (by_zero)
            return as_float(sign);
    }

    int a_exponent, b_exponent;
    u64 exact = product(float_unpack(a, &a_exponent) << 8, float_unpack(b, &b_exponent) << 7);
    u32 result = high(exact) | (low(exact) != 0);
    int shift = result < 1 << 30;
    int exponent = a_exponent + b_exponent - FLOAT_BIAS + 1 - shift;
    return as_float(float_pack(sign, exponent, result << shift));
}

float __divsf3(float x, float y) {
    u32 a = float_bits(x), b = float_bits(y), sign = (a ^ b) & SIGN_BIT;
    if (UNLIKELY(!float_is_normal(a) || !float_is_normal(b))) {
        if (float_is_nan(a) || float_is_nan(b))
            return as_float(float_first_nan(a, b));
        if (float_is_infinite(a) || float_is_zero(b))
            return as_float(a << 1 == b << 1 ? FLOAT_INVALID : sign | FLOAT_INFINITY);
        if (float_is_zero(a) || float_is_infinite(b))
            return as_float(sign);
    }

    int a_exponent, b_exponent;
    u32 dividend = float_unpack(a, &a_exponent), divisor = float_unpack(b, &b_exponent);
    int shift = dividend < divisor;
    dividend <<= shift;

    /* 25 bits of dividend / divisor, which may be 1 too small. */
    u32 quotient = high(product(dividend << 7, reciprocal(divisor << 8))) >> 6;
    u32 rest = (dividend << 24) - quotient * divisor;
    if (rest >= divisor) {
        rest -= divisor;
        quotient++;
    }
    int exponent = a_exponent - b_exponent + FLOAT_BIAS - shift;
    return as_float(float_pack(sign, exponent, quotient << 6 | (rest != 0)));
}
