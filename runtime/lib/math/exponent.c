/* Reading and changing the exponent. */
#include <internal/wide.h>
#include <limits.h>
#include <math.h>

static int has_exponent(double x) {
    return double_is_finite(double_bits(x)) && !double_is_zero(double_bits(x));
}

double frexp(double x, int *exponent) {
    *exponent = has_exponent(x) ? __widen(x).exponent + 1 : 0;
    return scalbn(x, -*exponent);
}

double scalbn(double x, int count) {
    enum { BEYOND_RANGE = 5000 };
    if (!has_exponent(x))
        return double_is_nan(double_bits(x)) ? quiet(x) : x;
    count = count > BEYOND_RANGE ? BEYOND_RANGE : count < -BEYOND_RANGE ? -BEYOND_RANGE : count;
    return __narrow(wide_scale(__widen(x), count));
}

int ilogb(double x) {
    if (has_exponent(x))
        return __widen(x).exponent;
    errno = EDOM;
    return double_is_infinite(double_bits(x)) ? INT_MAX : FP_ILOGB0;
}

double logb(double x) {
    if (has_exponent(x))
        return __widen(x).exponent;
    if (double_is_zero(double_bits(x)))
        return pole_error(SIGN_BIT);
    return double_is_nan(double_bits(x)) ? quiet(x) : HUGE_VAL;
}

double ldexp(double x, int count) { return scalbn(x, count); }
double scalbln(double x, long count) { return scalbn(x, count); }

float frexpf(float x, int *exponent) { return frexp(x, exponent); }
float scalbnf(float x, int count) { return __narrow_float(scalbn(x, count)); }
float ldexpf(float x, int count) { return scalbnf(x, count); }
float scalblnf(float x, long count) { return scalbnf(x, count); }
int ilogbf(float x) { return ilogb(x); }
float logbf(float x) { return logb(x); }

long double frexpl(long double x, int *exponent) { return frexp(x, exponent); }
long double scalbnl(long double x, int count) { return scalbn(x, count); }
long double ldexpl(long double x, int count) { return scalbn(x, count); }
long double scalblnl(long double x, long count) { return scalbn(x, count); }
int ilogbl(long double x) { return ilogb(x); }
long double logbl(long double x) { return logb(x); }
