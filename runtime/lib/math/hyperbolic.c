/* The hyperbolic functions and their inverses, in forms that subtract no nearly equal numbers. */
#include <internal/wide.h>
#include <math.h>

static double with_sign_of(double x, wide size) {
    return __narrow(wide_with_sign(size, double_sign(double_bits(x))));
}

static int is_nan(double x) { return double_is_nan(double_bits(x)); }
static int is_finite(double x) { return double_is_finite(double_bits(x)); }
static wide one_plus(wide x) { return __wide_add(WIDE_ONE, x); }

/* With u = e^x - 1, this is (u + u / (1 + u)) / 2. */
double sinh(double x) {
    if (!is_finite(x))
        return is_nan(x) ? quiet(x) : x;
    wide u = __wide_expm1(wide_magnitude(x));
    return with_sign_of(x, wide_scale(__wide_add(u, __wide_divide(u, one_plus(u))), -1));
}

double cosh(double x) {
    if (!is_finite(x))
        return is_nan(x) ? quiet(x) : HUGE_VAL;
    wide power = __wide_exp(wide_magnitude(x), wide_integer(0));
    return __narrow(wide_scale(__wide_add(power, __wide_divide(WIDE_ONE, power)), -1));
}

/* With u = e^2x - 1, this is u / (2 + u). */
double tanh(double x) {
    if (!is_finite(x))
        return is_nan(x) ? quiet(x) : with_sign_of(x, WIDE_ONE);
    wide u = __wide_expm1(wide_scale(wide_magnitude(x), 1));
    return with_sign_of(x, __wide_divide(u, __wide_add(wide_scale(WIDE_ONE, 1), u)));
}

/* ln(1 + x + x^2 / (1 + sqrt(1 + x^2))) */
double asinh(double x) {
    if (!is_finite(x))
        return is_nan(x) ? quiet(x) : x;
    wide size = wide_magnitude(x), square = wide_square(size);
    wide excess = __wide_divide(square, one_plus(__wide_sqrt(one_plus(square))));
    return with_sign_of(x, __wide_log1p(__wide_add(size, excess)));
}

/* With t = x - 1, this is ln(1 + t + sqrt(t * (1 + x))). */
double acosh(double x) {
    if (is_nan(x))
        return quiet(x);
    if ((i64)double_bits(x) < (i64)DOUBLE_ONE)
        return domain_error();
    if (!is_finite(x))
        return x;
    wide t = wide_subtract(__widen(x), WIDE_ONE);
    return __narrow(
        __wide_log1p(__wide_add(t, __wide_sqrt(__wide_multiply(t, one_plus(__widen(x)))))));
}

/* ln(1 + 2x / (1 - x)) / 2 */
double atanh(double x) {
    u64 bits = double_bits(x);
    if (is_nan(x))
        return quiet(x);
    if (double_magnitude(bits) >= DOUBLE_ONE)
        return double_magnitude(bits) == DOUBLE_ONE ? pole_error(double_sign(bits))
                                                    : domain_error();
    wide size = wide_magnitude(x);
    wide ratio = __wide_divide(wide_scale(size, 1), wide_subtract(WIDE_ONE, size));
    return with_sign_of(x, wide_scale(__wide_log1p(ratio), -1));
}

float sinhf(float x) { return __narrow_float(sinh(x)); }
float coshf(float x) { return __narrow_float(cosh(x)); }
float tanhf(float x) { return __narrow_float(tanh(x)); }
float asinhf(float x) { return __narrow_float(asinh(x)); }
float acoshf(float x) { return __narrow_float(acosh(x)); }
float atanhf(float x) { return __narrow_float(atanh(x)); }
long double sinhl(long double x) { return sinh(x); }
long double coshl(long double x) { return cosh(x); }
long double tanhl(long double x) { return tanh(x); }
long double asinhl(long double x) { return asinh(x); }
long double acoshl(long double x) { return acosh(x); }
long double atanhl(long double x) { return atanh(x); }
