/* The inverse trigonometric functions. Each is the angle of some point. */
#include <internal/wide.h>
#include <math.h>

/* atan(i / 8), as multiples of 2^-64. */
static const u64 eighths[9] = {
    0x0000000000000000, 0x1fd5ba9aac2f6dc6, 0x3eb6ebf25901bac5,
    0x5bd86507937bc23a, 0x76b19c1586ed3da3, 0x8f005d5ef7f59f9b,
    0xa4bc7d1934f70924, 0xb8053e2bc2319e74, 0xc90fdaa22168c235,
};

/* For 0 <= t <= 1. With the eighth c nearest to t, atan(t) = atan(c) + atan((t - c) / (1 + tc)). */
static wide arc_tangent(wide t) {
    int i = (low(__to_fixed(t, 4)) + 1) / 2;
    if (i) {
        wide c = __wide(0, i, -3);
        t = __wide_divide(wide_subtract(t, c), __wide_add(WIDE_ONE, __wide_multiply(t, c)));
    }
    wide rest = __wide_multiply(t, __series(wide_negate(wide_square(t)), __inverses, 2, 8));
    return __wide_add(__wide(0, eighths[i], -64), rest);
}

static double angle_of(wide y, wide x) {
    wide rise = wide_with_sign(y, 0), run = wide_with_sign(x, 0), angle = rise;
    if (wide_is_smaller(run, rise))
        angle = wide_subtract(WIDE_HALF_PI, arc_tangent(__wide_divide(run, rise)));
    else if (rise.significand)
        angle = arc_tangent(__wide_divide(rise, run));
    if (x.sign)
        angle = wide_subtract(wide_scale(WIDE_HALF_PI, 1), angle);
    return __narrow(wide_with_sign(angle, y.sign));
}

/* Beside an infinity, which counts as 1, anything finite is 0. */
static wide beside_infinity(u64 x) {
    return __widen(
        as_double(double_with_sign(double_sign(x), double_is_finite(x) ? 0 : DOUBLE_ONE)));
}

double atan2(double y, double x) {
    u64 a = double_bits(y), b = double_bits(x);
    if (double_is_nan(a) || double_is_nan(b))
        return as_double(double_first_nan(a, b));
    if (!double_is_finite(a) || !double_is_finite(b))
        return angle_of(beside_infinity(a), beside_infinity(b));
    return angle_of(__widen(y), __widen(x));
}

double atan(double x) { return atan2(x, 1); }

/* sqrt(1 - x^2), in a form that loses nothing near 1. */
static wide other_side(wide x) {
    return __wide_sqrt(__wide_multiply(wide_subtract(WIDE_ONE, x), __wide_add(WIDE_ONE, x)));
}

static int is_outside(double x) { return double_magnitude(double_bits(x)) > DOUBLE_ONE; }
static double outside(double x) {
    return double_is_nan(double_bits(x)) ? quiet(x) : domain_error();
}

double asin(double x) {
    return is_outside(x) ? outside(x) : angle_of(__widen(x), other_side(__widen(x)));
}
double acos(double x) {
    return is_outside(x) ? outside(x) : angle_of(other_side(__widen(x)), __widen(x));
}

float atan2f(float y, float x) { return __narrow_float(atan2(y, x)); }
float atanf(float x) { return __narrow_float(atan(x)); }
float asinf(float x) { return __narrow_float(asin(x)); }
float acosf(float x) { return __narrow_float(acos(x)); }
long double atan2l(long double y, long double x) { return atan2(y, x); }
long double atanl(long double x) { return atan(x); }
long double asinl(long double x) { return asin(x); }
long double acosl(long double x) { return acos(x); }
