/* Division of doubles: long division in two digits, each estimated with the divisor's reciprocal.
 */
#include <internal/double.h>

/* Divides *rest * 2^bits by the divisor, and leaves the remainder in *rest. The digit may be 1 too
   small, so *rest is below twice the divisor both before and after. */
INLINE u32 next_digit(u64 *rest, u64 divisor, u32 inverse, int bits) {
    u32 digit = high(product(*rest >> 22, inverse)) >> (30 - bits);
    *rest = (*rest << bits) - digit * divisor;
    return digit;
}

double __divdf3(double x, double y) {
    u64 a = double_bits(x), b = double_bits(y);
    u32 sign = double_sign(a ^ b);
    if (UNLIKELY(!double_is_normal(a) || !double_is_normal(b))) {
        int invalid = double_magnitude(a) == double_magnitude(b);
        if (double_is_nan(a) || double_is_nan(b))
            return as_double(double_first_nan(a, b));
        if (!double_is_finite(a) || double_is_zero(b))
            return as_double(invalid ? DOUBLE_INVALID : double_with_sign(sign, DOUBLE_INFINITY));
        if (double_is_zero(a) || !double_is_finite(b))
            return as_double(double_with_sign(sign, 0));
    }

    int a_exponent, b_exponent;
    u64 rest = double_unpack(a, &a_exponent), divisor = double_unpack(b, &b_exponent);
    int exponent = a_exponent - b_exponent + DOUBLE_BIAS;
    if (rest < divisor) {
        rest <<= 1;
        exponent--;
    }

    u32 inverse = reciprocal(divisor >> 21);
    u32 first = next_digit(&rest, divisor, inverse, 27);
    u32 second = next_digit(&rest, divisor, inverse, 26);
    if (rest >= divisor) {
        rest -= divisor;
        second++;
    }
    u64 quotient = join(first << 3, 0) + ((u64)second << 9);
    return as_double(double_pack(sign, exponent, quotient | (rest != 0)));
}
