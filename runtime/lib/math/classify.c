/* What needs only a number's bits: its class and its sign. */
#include <internal/float.h>
#include <math.h>

int __classify(double x) {
    u64 bits = double_bits(x);
    if (double_is_normal(bits))
        return FP_NORMAL;
    if (double_is_finite(bits))
        return double_is_zero(bits) ? FP_ZERO : FP_SUBNORMAL;
    return double_is_nan(bits) ? FP_NAN : FP_INFINITE;
}

int __classifyf(float x) {
    u32 bits = float_bits(x);
    if (float_is_normal(bits))
        return FP_NORMAL;
    if (float_exponent(bits) == 0)
        return float_is_zero(bits) ? FP_ZERO : FP_SUBNORMAL;
    return float_is_nan(bits) ? FP_NAN : FP_INFINITE;
}

int __signbit(double x) { return double_sign(double_bits(x)) != 0; }

double fabs(double x) { return as_double(double_magnitude(double_bits(x))); }
float fabsf(float x) { return as_float(float_bits(x) & ~SIGN_BIT); }
long double fabsl(long double x) { return fabs(x); }

double copysign(double x, double y) {
    return as_double(
        double_with_sign(double_sign(double_bits(y)), double_magnitude(double_bits(x))));
}

float copysignf(float x, float y) {
    return as_float((float_bits(x) & ~SIGN_BIT) | (float_bits(y) & SIGN_BIT));
}

long double copysignl(long double x, long double y) { return copysign(x, y); }

double nan(const char *ignored) { return (void)ignored, as_double(DOUBLE_INFINITY | DOUBLE_QUIET); }
float nanf(const char *ignored) { return (void)ignored, as_float(FLOAT_INFINITY | FLOAT_QUIET); }
long double nanl(const char *ignored) { return nan(ignored); }
