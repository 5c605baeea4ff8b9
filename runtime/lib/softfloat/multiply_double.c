/* Multiplication of doubles. */
#include <internal/double.h>

double __muldf3(double x, double y) {
    u64 a = double_bits(x), b = double_bits(y);
    u32 sign = double_sign(a ^ b);
    if (UNLIKELY(!double_is_normal(a) || !double_is_normal(b))) {
        int by_zero = double_is_zero(a) || double_is_zero(b);
        if (double_is_nan(a) || double_is_nan(b))
            return as_double(double_first_nan(a, b));
        if (!double_is_finite(a) || !double_is_finite(b))
            return as_double(by_zero ? DOUBLE_INVALID : double_with_sign(sign, DOUBLE_INFINITY));
        if (by_zero)
            return as_double(double_with_sign(sign, 0));
    }

    int a_exponent, b_exponent;
    a = double_unpack(a, &a_exponent) << 11;
    b = double_unpack(b, &b_exponent) << 10;
    int exponent = a_exponent + b_exponent - DOUBLE_BIAS + 1;

    /* Each partial product takes 17 cycles, and small integers need only one of the four. */
    u64 result;
    if ((low(a) | low(b)) == 0) {
        result = product(high(a), high(b));
    } else {
        u64 lower;
        result = full_product(a, b, &lower);
        result |= lower != 0;
    }
    if (high(result) < 1 << 30) {
        result <<= 1;
        exponent--;
    }
    return as_double(double_pack(sign, exponent, result));
}
