/* Addition and subtraction of doubles. */
#include <internal/double.h>

/* a or b is infinite or a NaN. */
INLINE u64 add_special(u64 a, u64 b) {
    if (double_is_nan(a) || double_is_nan(b))
        return double_first_nan(a, b);
    if ((a ^ b) == DOUBLE_SIGN)
        return DOUBLE_INVALID;
    return double_is_finite(a) ? b : a;
}

double __adddf3(double x, double y) {
    u64 a = double_bits(x), b = double_bits(y);
    if (UNLIKELY(!double_is_finite(a) || !double_is_finite(b)))
        return as_double(add_special(a, b));
    if (double_magnitude(a) < double_magnitude(b)) {
        a = double_bits(y);
        b = double_bits(x);
    }

    u32 sign = double_sign(a);
    int subtract = (int)(high(a) ^ high(b)) < 0;
    int exponent = double_exponent(a), small_exponent = double_exponent(b);
    u64 large = ((a & DOUBLE_FRACTION) | DOUBLE_HIDDEN) << 10;
    u64 small = ((b & DOUBLE_FRACTION) | DOUBLE_HIDDEN) << 10;
    if (UNLIKELY(small_exponent == 0)) {
        if (double_is_zero(b))
            return as_double(double_is_zero(a) ? a & b : a);
        small -= DOUBLE_HIDDEN << 10;
        small_exponent = 1;
        if (exponent == 0) {
            large -= DOUBLE_HIDDEN << 10;
            exponent = 1;
        }
    }
    small = shift_right_sticky64(small, exponent - small_exponent);

    u64 sum;
    if (subtract) {
        sum = large - small;
        if (high(sum) < 1 << 30) {
            if (sum == 0)
                return as_double(0);
            int shift = leading_zeros64(sum) - 1;
            sum <<= shift;
            exponent -= shift;
        }
    } else {
        sum = large + small;
        if ((i64)sum < 0) {
            sum = sum >> 1 | (sum & 1);
            exponent++;
        }
    }
    return as_double(double_pack(sign, exponent, sum));
}

double __subdf3(double x, double y) {
    u64 b = double_bits(y);
    return __adddf3(x, as_double(double_is_nan(b) ? b : b ^ DOUBLE_SIGN));
}

double __negdf2(double x) { return as_double(double_bits(x) ^ DOUBLE_SIGN); }
