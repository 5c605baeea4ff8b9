/* The error function, by a series near zero and by a continued fraction further out. */
#include <internal/wide.h>
#include <math.h>

#define WIDE_TWO_OVER_ROOT_PI ((wide){0x906eba8214db688dULL, 0, 0})
#define CROSSOVER ((wide){0xa000000000000000, 0, 0}) /* 1.25 */

/* The derivative of erf: 2 / sqrt(pi) * e^(-x^2). */
static wide slope(wide x) {
    wide tail, head = wide_exact_product(wide_negate(x), x, &tail);
    return __wide_multiply(WIDE_TWO_OVER_ROOT_PI, __wide_exp(head, tail));
}

/* erf(x) = slope(x) * x * (1 + 2x^2/3 * (1 + 2x^2/5 * (1 + ...))) */
static wide erf_near(wide x) {
    wide twice_square = wide_scale(wide_square(x), 1), sum = WIDE_ONE;
    for (int n = x.exponent < -2 ? 25 : 51; n > 1; n -= 2)
        sum = __wide_add(WIDE_ONE,
                         __wide_divide(__wide_multiply(sum, twice_square), wide_integer(n)));
    return __wide_multiply(slope(x), __wide_multiply(x, sum));
}

/* erfc(x) = slope(x) * x / (s + 1 - 1*2 / (s + 5 - 3*4 / (s + 9 - ...))), where s = 2x^2. */
static wide erfc_far(wide x) {
    wide s = wide_scale(wide_square(x), 1), rest = wide_integer(0);
    for (int n = 8 + (x.exponent < 4 ? 96 >> 2 * x.exponent : 0) + (x.exponent < 3) * 8; n > 0;
         n--) {
        wide divisor = wide_subtract(__wide_add(s, wide_integer(4 * n + 1)), rest);
        rest = __wide_divide(wide_integer((2 * n - 1) * 2 * n), divisor);
    }
    return __wide_divide(__wide_multiply(slope(x), x),
                         wide_subtract(__wide_add(s, WIDE_ONE), rest));
}

double erf(double x) {
    u64 bits = double_bits(x);
    if (double_is_nan(bits))
        return quiet(x);
    wide size = wide_magnitude(x); /* An infinity passes for 2^1024. */
    wide result =
        wide_is_smaller(size, CROSSOVER) ? erf_near(size) : wide_subtract(WIDE_ONE, erfc_far(size));
    return __narrow(wide_with_sign(result, double_sign(bits)));
}

double erfc(double x) {
    u64 bits = double_bits(x);
    if (!double_is_finite(bits))
        return double_is_nan(bits) ? quiet(x) : double_sign(bits) ? 2 : 0;
    wide size = wide_magnitude(x);
    if (wide_is_smaller(size, CROSSOVER))
        return __narrow(wide_subtract(WIDE_ONE, erf_near(__widen(x))));
    wide beyond = erfc_far(size);
    return __narrow(double_sign(bits) ? wide_subtract(wide_integer(2), beyond) : beyond);
}

float erff(float x) { return __narrow_float(erf(x)); }
float erfcf(float x) { return __narrow_float(erfc(x)); }
long double erfl(long double x) { return erf(x); }
long double erfcl(long double x) { return erfc(x); }
