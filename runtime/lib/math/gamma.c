/* The gamma function: a Taylor series around 2, and from there gamma(x + 1) = x * gamma(x). Far
   from 2 only its logarithm is in range, and Stirling's series gives that. */
#include <internal/wide.h>
#include <math.h>

#define WIDE_ONE_MINUS_EULER ((wide){0xd8773039049e70b6ULL, -2, 0})
#define WIDE_PI wide_scale(WIDE_HALF_PI, 1)

enum { STIRLING_EXPONENT = 7, OUT_OF_RANGE_EXPONENT = 8, ZETA_TERMS = 30 };

/* (zeta(k) - 1) / k from k = 2 on, as multiples of 2^-63. */
static const u64 zeta_terms[ZETA_TERMS] = {
    0x294699894c1f4c8c, 0x089f000d2abb0341, 0x02a264558fb0906d, 0x00f2027e10c7af8c,
    0x005eb75bab6db0bf, 0x0027158b857f1c10, 0x0010b36af86396e9, 0x00074ff531db4bf2,
    0x0003424f61e2facb, 0x000178de5bd7c81f, 0x0000ac06e7733758, 0x00004f2f258f3889,
    0x000024b2f473e695, 0x0000111b2eb76795, 0x00000803266f5918, 0x000003c4c01b27a0,
    0x000001c76bbb3f08, 0x000000d7ad365dfc, 0x000000666e4f081c, 0x00000030c58e69be,
    0x00000017469dacd0, 0x0000000b21a54224, 0x00000005556a1e00, 0x000000028f62cf25,
    0x000000013b15d2b3, 0x0000000097b4d4fd, 0x000000004924ca8d, 0x00000000234f84de,
    0x00000000111116e7, 0x0000000008421266,
};

/* ln(gamma(2 + z)), for |z| <= 1/2. */
static wide log_gamma_near_two(wide z) {
    wide curve = __wide_multiply(z, __series(wide_negate(z), zeta_terms, 1, ZETA_TERMS));
    return __wide_multiply(z, __wide_add(WIDE_ONE_MINUS_EULER, curve));
}

static wide gamma_of(int whole, wide z) {
    wide factors = WIDE_ONE, near_two = __wide_exp(log_gamma_near_two(z), wide_integer(0));
    for (int n = whole < 2 ? whole : 2; n < (whole < 2 ? 2 : whole); n++)
        factors = __wide_multiply(factors, __wide_add(wide_integer(n), z));
    return whole < 2 ? __wide_divide(near_two, factors) : __wide_multiply(near_two, factors);
}

/* (x - 1/2) ln(x) - x + ln(2 pi) / 2 + 1 / 12x - 1 / 360x^3 + 1 / 1260x^5 */
static wide stirling(wide x) {
    static const u64 terms[] = {(1ULL << 63) / 12, (1ULL << 63) / 360, (1ULL << 63) / 1260};
    wide inverse = __wide_divide(WIDE_ONE, x);
    wide sum = __wide_multiply(inverse, __series(wide_negate(wide_square(inverse)), terms, 1, 3));
    sum = __wide_add(sum, wide_scale(__wide_log(wide_scale(WIDE_PI, 1)), -1));
    wide power = __wide_multiply(wide_subtract(x, wide_scale(WIDE_ONE, -1)), __wide_log(x));
    return __wide_add(wide_subtract(power, x), sum);
}

/* ln |gamma(-x)| = ln(pi / (x |sin(pi z)|)) - ln(gamma(x)), where z is x's distance from an
 * integer. */
static wide reflected(wide x, wide z) {
    /* sin(2a) = 2 sin(a) sqrt(1 - sin(a)^2) keeps the angle small. */
    wide half = __wide_sin(__wide_multiply(WIDE_HALF_PI, wide_with_sign(z, 0)));
    wide sine = __wide_multiply(wide_scale(half, 1),
                                __wide_sqrt(wide_subtract(WIDE_ONE, wide_square(half))));
    return wide_subtract(__wide_log(__wide_divide(WIDE_PI, __wide_multiply(x, sine))), stirling(x));
}

double tgamma(double x) {
    u64 bits = double_bits(x);
    if (double_is_nan(bits) || bits == DOUBLE_INFINITY)
        return x + x;
    if (double_is_zero(bits))
        return pole_error(double_sign(bits));
    double whole = rint(x);
    if (x < 0 && x == whole)
        return domain_error();
    if (__widen(x).exponent >= OUT_OF_RANGE_EXPONENT) {
        u32 sign = x < 0 && (i64)floor(x) % 2 ? SIGN_BIT : 0;
        return __narrow((wide){1ULL << 63, x < 0 ? -5000 : 5000, sign});
    }
    return __narrow(gamma_of(whole, __widen(x - whole)));
}

double lgamma(double x) {
    if (!double_is_finite(double_bits(x)))
        return x * x;
    double whole = rint(x);
    if (x <= 0 && x == whole)
        return pole_error(0);
    wide size = wide_magnitude(x), z = __widen(x - whole);
    if (size.exponent >= STIRLING_EXPONENT)
        return __narrow(x > 0 ? stirling(size) : reflected(size, z));
    /* At the zeros, 1 and 2, going through gamma itself would lose the leading digits. */
    if (whole == 1)
        return __narrow(wide_subtract(log_gamma_near_two(z), __wide_log1p(z)));
    if (whole == 2)
        return __narrow(log_gamma_near_two(z));
    return __narrow(__wide_log(wide_with_sign(gamma_of(whole, z), 0)));
}

float tgammaf(float x) { return __narrow_float(tgamma(x)); }
float lgammaf(float x) { return __narrow_float(lgamma(x)); }
long double tgammal(long double x) { return tgamma(x); }
long double lgammal(long double x) { return lgamma(x); }
