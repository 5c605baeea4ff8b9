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

/* The significand of a normal number, with its leading 1 at bit 62. */
INLINE u64 with_hidden_bit(u64 x) {
    return join((high(x) << 11 | SIGN_BIT) >> 1 | low(x) >> 22, low(x) << 10);
}

double __adddf3(double x, double y) {
    u64 a = double_bits(x), b = double_bits(y);
    /* The larger magnitude goes first. If the high words tie, a borrow below corrects the guess. */
    if (high(a) << 1 < high(b) << 1) {
        a = double_bits(y);
        b = double_bits(x);
    }
    if (UNLIKELY(!double_is_finite(a)))
        return as_double(add_special(double_bits(x), double_bits(y)));

    u32 sign = double_sign(a);
    int subtract = (int)(high(a) ^ high(b)) < 0;
    int exponent = double_exponent(a), small_exponent = double_exponent(b);
    u64 large = with_hidden_bit(a);
    u64 small = with_hidden_bit(b);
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
        if (high(sum) >> 30 != 1) {
            if (sum == 0)
                return as_double(0);
            if (UNLIKELY((i64)sum < 0)) {
                sum = -sum;
                sign ^= SIGN_BIT;
            }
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
