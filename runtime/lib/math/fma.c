/* x * y + z with a single rounding. The sum is formed in 128 bits and a sticky bit. */
#include <internal/float.h>
#include <math.h>

/* (upper * 2^64 + lower) * 2^scale */
struct term {
    u64 upper, lower;
    int scale;
    u32 sign;
};

static void rescale(struct term *term, int scale) {
    for (int count; (count = scale - term->scale) > 0; term->scale += count) {
        count = term->upper ? (count < 63 ? count : 63) : count;
        u64 incoming = term->upper ? term->upper << (64 - count) : 0;
        term->lower = incoming | shift_right_sticky64(term->lower, count);
        term->upper = term->upper ? term->upper >> count : 0;
    }
}

static void negate(struct term *term) {
    term->lower = -term->lower;
    term->upper = ~term->upper + (term->lower == 0);
    term->sign ^= SIGN_BIT;
}

/* The result, with `upper` zero. No operand may be zero, infinite or a NaN. */
static struct term fused(u64 x, u64 y, u64 z) {
    int x_exponent, y_exponent, z_exponent;
    struct term sum = {.sign = double_sign(x ^ y)}, addend = {.sign = double_sign(z)};
    sum.upper = full_product(double_unpack(x, &x_exponent) << 10,
                             double_unpack(y, &y_exponent) << 10, &sum.lower);
    sum.scale = x_exponent + y_exponent - 2 * (DOUBLE_BIAS + 62);
    addend.upper = double_unpack(z, &z_exponent) << 9;
    addend.scale = z_exponent - DOUBLE_BIAS - 125;
    rescale(&sum, addend.scale);
    rescale(&addend, sum.scale);

    if (addend.sign != sum.sign)
        negate(&addend);
    sum.lower += addend.lower;
    sum.upper += addend.upper + (sum.lower < addend.lower);
    if ((i64)sum.upper < 0)
        negate(&sum);
    if (sum.upper)
        rescale(&sum, sum.scale + 64 - leading_zeros64(sum.upper));
    if (!sum.lower)
        sum.sign = 0;
    return sum;
}

static int is_ordinary(double x) {
    return double_is_finite(double_bits(x)) && !double_is_zero(double_bits(x));
}

/* Some operand is not ordinary, so at most one rounding matters. */
static double unfused(double x, double y, double z) {
    if (!is_ordinary(x) || !is_ordinary(y))
        return x * y + z;
    return z == 0 ? x * y : z + z;
}

double fma(double x, double y, double z) {
    if (!is_ordinary(x) || !is_ordinary(y) || !is_ordinary(z))
        return unfused(x, y, z);
    struct term sum = fused(double_bits(x), double_bits(y), double_bits(z));
    return __round_to_double(sum.sign, sum.lower, sum.scale);
}

float fmaf(float x, float y, float z) {
    if (!is_ordinary(x) || !is_ordinary(y) || !is_ordinary(z))
        return unfused(x, y, z);
    struct term sum = fused(double_bits(x), double_bits(y), double_bits(z));
    return __round_to_float(sum.sign, sum.lower, sum.scale);
}

long double fmal(long double x, long double y, long double z) { return fma(x, y, z); }
