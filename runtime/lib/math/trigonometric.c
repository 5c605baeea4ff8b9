/* Sine, cosine and tangent. The argument is reduced to [-pi/4, pi/4] by the method of Payne and
   Hanek, which is as exact for 10^308 as for 1. */
#include <internal/wide.h>
#include <math.h>

/* The bits of 2 / pi, after two words of zeros. */
static const u32 two_over_pi[] = {
    0x00000000, 0x00000000, 0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041,
    0xfe5163ab, 0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e,
    0xe88235f5, 0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b, 0xbdf9283b,
    0x1ff897ff, 0xde05980f, 0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7, 0x4f463f66, 0x9e5fea2d,
    0x7527bac7, 0xebe5f17b, 0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1, 0x1f8d5d08, 0x56033046, 0xfc7b6bab,
};

enum { WINDOW = 6 };

/* x * 2 / pi modulo 4, with two bits before the point. Earlier bits of 2 / pi than those in the
   window would only add multiples of 4, and later ones would add less than 2^-137. */
static void quarter_turns(wide x, u32 turns[WINDOW]) {
    unsigned first_bit = x.exponent + 10, shift = first_bit % 32;
    const u32 *words = two_over_pi + first_bit / 32;
    u64 significand = x.significand >> 11, carry = 0;
    for (int i = WINDOW - 1; i >= 0; i--) {
        u32 word = words[i] << shift | words[i + 1] >> 1 >> (31 - shift);
        u64 lower = product(low(significand), word) + low(carry);
        turns[i] = low(lower);
        carry = product(high(significand), word) + high(lower) + high(carry);
    }
}

/* Returns r, where x = r + *quadrant * pi / 2 and whole turns. x is not negative. */
static wide reduce(wide x, unsigned *quadrant) {
    *quadrant = 0;
    if (wide_is_smaller(x, wide_scale(WIDE_HALF_PI, -1)))
        return x;
    u32 turns[WINDOW];
    quarter_turns(x, turns);
    *quadrant = (turns[0] + (1 << 29)) >> 30;
    /* No double comes within 2^-62 of a multiple of pi / 2, so 128 bits leave enough. */
    i64 upper = join(turns[0], turns[1]) << 2 | turns[2] >> 30;
    u64 lower = join(turns[2], turns[3]) << 2 | turns[4] >> 30;
    u64 invert = upper >> 63;
    wide fraction = __wide_add(__wide(0, upper ^ invert, -64), __wide(0, lower ^ invert, -128));
    return __wide_multiply(wide_with_sign(fraction, high(upper) & SIGN_BIT), WIDE_HALF_PI);
}

wide __wide_sin(wide x) {
    return __wide_multiply(x,
                           __series(wide_negate(wide_square(x)), __inverse_factorials + 1, 2, 9));
}

/* sin(r + quadrant * pi / 2) */
static wide sine_in(unsigned quadrant, wide r) {
    wide result = quadrant & 1 ? __series(wide_negate(wide_square(r)), __inverse_factorials, 2, 10)
                               : __wide_sin(r);
    return quadrant & 2 ? wide_negate(result) : result;
}

static double not_finite(double x) {
    return double_is_nan(double_bits(x)) ? quiet(x) : domain_error();
}

/* The result of an odd function, from that for |x|. */
static double odd(double x, wide result) {
    return __narrow(wide_with_sign(result, result.sign ^ double_sign(double_bits(x))));
}

double sin(double x) {
    if (!double_is_finite(double_bits(x)))
        return not_finite(x);
    unsigned quadrant;
    wide r = reduce(wide_magnitude(x), &quadrant);
    return odd(x, sine_in(quadrant, r));
}

double cos(double x) {
    if (!double_is_finite(double_bits(x)))
        return not_finite(x);
    unsigned quadrant;
    wide r = reduce(wide_magnitude(x), &quadrant);
    return __narrow(sine_in(quadrant + 1, r));
}

double tan(double x) {
    if (!double_is_finite(double_bits(x)))
        return not_finite(x);
    unsigned quadrant;
    wide r = reduce(wide_magnitude(x), &quadrant);
    return odd(x, __wide_divide(sine_in(quadrant, r), sine_in(quadrant + 1, r)));
}

float sinf(float x) { return __narrow_float(sin(x)); }
float cosf(float x) { return __narrow_float(cos(x)); }
float tanf(float x) { return __narrow_float(tan(x)); }
long double sinl(long double x) { return sin(x); }
long double cosl(long double x) { return cos(x); }
long double tanl(long double x) { return tan(x); }
