/* (a + bi)(c + di) and (a + bi) / (c + di), under libgcc's names. C11 G.5.1 counts a number with
   one infinite part as infinite, even if the other is NaN. The plain formulas lose such numbers,
   so a result of two NaNs is computed again from the operands' directions. */
#include <complex.h>

#define is_nan __builtin_isnan
#define is_infinite(x, y) (__builtin_isinf(x) || __builtin_isinf(y))
#define is_finite(x, y) (__builtin_isfinite(x) && __builtin_isfinite(y))
#define INFINITY __builtin_inf()

/* A part of a number that is `infinite` or not, made fit to compute a direction with. */
static double direction(double part, int infinite) {
    return infinite || is_nan(part) ? __builtin_copysign(__builtin_isinf(part), part) : part;
}

double complex __muldc3(double a, double b, double c, double d) {
    double ac = a * c, bd = b * d, ad = a * d, bc = b * c, x = ac - bd, y = ad + bc;
    if (!is_nan(x) || !is_nan(y))
        return CMPLX(x, y);
    int left = is_infinite(a, b), right = is_infinite(c, d);
    if (!left && !right && !is_infinite(ac, bd) && !is_infinite(ad, bc))
        return CMPLX(x, y);
    a = direction(a, left), b = direction(b, left);
    c = direction(c, right), d = direction(d, right);
    return INFINITY * CMPLX(a * c - b * d, a * d + b * c);
}

float complex __mulsc3(float a, float b, float c, float d) {
    float x = a * c - b * d, y = a * d + b * c;
    return is_nan(x) && is_nan(y) ? (float complex)__muldc3(a, b, c, d) : CMPLXF(x, y);
}

/* x * small / large, given that ratio, which may have lost digits to underflow. */
static double times_ratio(double x, double ratio, double small, double large) {
    return __builtin_isnormal(ratio) || small == 0 ? x * ratio : small * (x / large);
}

/* Smith's method (CACM 5(8), 1962) divides through by the larger of c and d, so nothing is squared. */
static double complex smith(double a, double b, double c, double d) {
    int is_swapped = __builtin_fabs(c) < __builtin_fabs(d);
    double p = is_swapped ? b : a, q = is_swapped ? a : b;
    double large = is_swapped ? d : c, small = is_swapped ? c : d;
    /* Scaling all four keeps the sums from overflowing, and the products from underflowing. */
    double size = __builtin_fabs(large), top = __builtin_fabs(p) + __builtin_fabs(q);
    double scale = size > 0x1p1022 || (top > 0x1p1023 && size > 1)      ? 0.5
                   : (size < 0x1p-900 || top < 0x1p-900) && size + top < 0x1p900 ? 0x1p100
                                                                        : 1;
    if (scale != 1)
        p *= scale, q *= scale, large *= scale, small *= scale;
    double ratio = small / large, divisor = small * ratio + large;
    double p_ratio = times_ratio(p, ratio, small, large);
    double q_ratio = times_ratio(q, ratio, small, large);
    return CMPLX(q_ratio + p, is_swapped ? p_ratio - q : q - p_ratio) / divisor;
}

double complex __divdc3(double a, double b, double c, double d) {
    double complex quotient = smith(a, b, c, d);
    if (!is_nan(__real__ quotient) || !is_nan(__imag__ quotient))
        return quotient;
    if (c == 0 && d == 0)
        return __builtin_copysign(INFINITY, c) * CMPLX(a, b);
    int left = is_infinite(a, b) && is_finite(c, d), right = is_infinite(c, d) && is_finite(a, b);
    if (!left && !right)
        return quotient;
    a = direction(a, left), b = direction(b, left);
    c = direction(c, right), d = direction(d, right);
    return (left ? INFINITY : 0) * CMPLX(a * c + b * d, b * c - a * d);
}

float complex __divsc3(float a, float b, float c, float d) { return __divdc3(a, b, c, d); }
