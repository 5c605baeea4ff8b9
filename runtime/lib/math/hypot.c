#include <internal/wide.h>
#include <math.h>

double hypot(double x, double y) {
    u64 a = double_bits(x), b = double_bits(y);
    if (double_is_infinite(a) || double_is_infinite(b))
        return HUGE_VAL;
    if (double_is_nan(a) || double_is_nan(b))
        return as_double(double_first_nan(a, b));
    return __narrow(__wide_sqrt(__wide_add(wide_square(__widen(x)), wide_square(__widen(y)))));
}

float hypotf(float x, float y) { return __narrow_float(hypot(x, y)); }
long double hypotl(long double x, long double y) { return hypot(x, y); }
