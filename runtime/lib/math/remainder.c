/* Remainders, which are always exact: long division of the significands, 11 bits at a time. */
#include <internal/wide.h>
#include <math.h>

/* The low bits of the quotient go to *quotient. */
static double divide(double x, double y, int to_nearest, int *quotient) {
    u64 a = double_bits(x), b = double_bits(y);
    *quotient = 0;
    if (double_is_nan(a) || double_is_nan(b))
        return as_double(double_first_nan(a, b));
    if (!double_is_finite(a) || double_is_zero(b))
        return domain_error();
    if (double_is_zero(a) || !double_is_finite(b))
        return x;

    int exponent, b_exponent;
    u64 rest = double_unpack(a, &exponent), divisor = double_unpack(b, &b_exponent);
    if (exponent < b_exponent - 1)
        return x;
    if (exponent < b_exponent) {
        divisor <<= 1;
        b_exponent--;
    }
    u32 digits = 0, sign = double_sign(a);
    do {
        int shift = exponent - b_exponent < 11 ? exponent - b_exponent : 11;
        u32 digit = (rest << shift) / divisor;
        rest = (rest << shift) - digit * divisor;
        digits = (digits << shift) + digit;
        exponent -= shift;
    } while (exponent > b_exponent);

    if (to_nearest && 2 * rest + (digits & 1) > divisor) {
        rest = divisor - rest;
        sign ^= SIGN_BIT;
        digits++;
    }
    *quotient = double_sign(a ^ b) ? -(int)(digits & ~SIGN_BIT) : (int)(digits & ~SIGN_BIT);
    return __round_to_double(sign, rest, exponent - DOUBLE_BIAS - 52);
}

double fmod(double x, double y) { return divide(x, y, 0, &(int){0}); }
double remainder(double x, double y) { return divide(x, y, 1, &(int){0}); }
double remquo(double x, double y, int *quotient) { return divide(x, y, 1, quotient); }
float remquof(float x, float y, int *quotient) { return remquo(x, y, quotient); }
long double remquol(long double x, long double y, int *quotient) { return remquo(x, y, quotient); }

float fmodf(float x, float y) { return fmod(x, y); }
float remainderf(float x, float y) { return remainder(x, y); }
long double fmodl(long double x, long double y) { return fmod(x, y); }
long double remainderl(long double x, long double y) { return remainder(x, y); }
