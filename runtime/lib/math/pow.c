/* Powers, as e^(y * ln(x)). The exponential magnifies its argument's relative error up to 745
   times, so that argument is kept in two parts. */
#include <internal/wide.h>
#include <math.h>

enum parity { NOT_WHOLE, EVEN, ODD };

static enum parity parity_of(u64 y) {
    int exponent = double_exponent(y) - DOUBLE_BIAS;
    if (exponent < 0)
        return NOT_WHOLE;
    if (exponent > 52)
        return EVEN;
    u64 from_units = (y << 11 | DOUBLE_SIGN) << exponent;
    return from_units << 1 ? NOT_WHOLE : from_units ? ODD : EVEN;
}

/* The error grows with the exponent, but so slowly that up to 31 this is as good, and much faster.
 */
static wide by_squaring(wide base, int exponent) {
    unsigned count = exponent < 0 ? -exponent : exponent;
    wide result = base;
    for (int bit = 30 - __builtin_clz(count); bit >= 0; bit--) {
        result = wide_square(result);
        if (count >> bit & 1)
            result = __wide_multiply(result, base);
    }
    return exponent < 0 ? __wide_divide(WIDE_ONE, result) : result;
}

static wide by_logarithm(wide base, wide exponent) {
    wide log_tail, log_head = __wide_log_parts(base, &log_tail);
    wide tail, head = wide_exact_product(log_head, exponent, &tail);
    return __wide_exp(head, __wide_add(tail, __wide_multiply(log_tail, exponent)));
}

/* The special cases are those of C11 F.10.4.4. */
double pow(double x, double y) {
    u64 a = double_bits(x), b = double_bits(y), size = double_magnitude(a);
    if (double_is_zero(b) || a == DOUBLE_ONE)
        return 1;
    if (double_is_nan(a) || double_is_nan(b))
        return as_double(double_first_nan(a, b));

    enum parity parity = parity_of(b);
    u32 sign = parity == ODD ? double_sign(a) : 0;
    int grows = (size > DOUBLE_ONE) == !double_sign(b);
    if (size == 0 && grows && double_is_finite(b))
        return pole_error(sign);
    if (size == 0 || size == DOUBLE_INFINITY || (size != DOUBLE_ONE && !double_is_finite(b)))
        return as_double(double_with_sign(sign, grows ? DOUBLE_INFINITY : 0));
    if (double_sign(a) && parity == NOT_WHOLE)
        return domain_error();
    if (size == DOUBLE_ONE)
        return as_double(double_with_sign(sign, DOUBLE_ONE));

    wide base = wide_magnitude(x), exponent = __widen(y);
    wide result = parity != NOT_WHOLE && exponent.exponent < 5
                      ? by_squaring(base, __to_fixed(exponent, 0))
                      : by_logarithm(base, exponent);
    return __narrow(wide_with_sign(result, sign));
}

double cbrt(double x) {
    if (double_is_zero(double_bits(x)) || !double_is_finite(double_bits(x)))
        return double_is_nan(double_bits(x)) ? quiet(x) : x;
    wide size = wide_magnitude(x);
    int twos = size.exponent / 3;
    wide third = __wide_divide(__wide_log(wide_scale(size, -3 * twos)), wide_integer(3));
    wide root = wide_scale(__wide_exp(third, wide_integer(0)), twos);
    return __narrow(wide_with_sign(root, double_sign(double_bits(x))));
}

float powf(float x, float y) { return __narrow_float(pow(x, y)); }
float cbrtf(float x) { return __narrow_float(cbrt(x)); }
long double powl(long double x, long double y) { return pow(x, y); }
long double cbrtl(long double x) { return cbrt(x); }
