/* Exponentials: e^x = 2^(k / 32) * e^r, where r = x - k * ln(2) / 32 is at most 0.012. */
#include <internal/wide.h>
#include <math.h>

/* 2^(i / 32), as multiples of 2^-63. */
static const u64 roots_of_two[32] = {
    0x8000000000000000, 0x82cd8698ac2ba1d7, 0x85aac367cc487b15, 0x88980e8092da8527,
    0x8b95c1e3ea8bd6e7, 0x8ea4398b45cd53c0, 0x91c3d373ab11c336, 0x94f4efa8fef70961,
    0x9837f0518db8a96f, 0x9b8d39b9d54e5539, 0x9ef5326091a111ae, 0xa27043030c496819,
    0xa5fed6a9b15138ea, 0xa9a15ab4ea7c0ef8, 0xad583eea42a14ac6, 0xb123f581d2ac2590,
    0xb504f333f9de6484, 0xb8fbaf4762fb9ee9, 0xbd08a39f580c36bf, 0xc12c4cca66709456,
    0xc5672a115506dadd, 0xc9b9bd866e2f27a3, 0xce248c151f8480e4, 0xd2a81d91f12ae45a,
    0xd744fccad69d6af4, 0xdbfbb797daf23755, 0xe0ccdeec2a94e111, 0xe5b906e77c8348a8,
    0xeac0c6e7dd24392f, 0xefe4b99bdcdaf5cb, 0xf5257d152486cc2c, 0xfa83b2db722a033a,
};

/* ln(2) / 32 as a multiple of 2^-68, and 32 more bits. */
#define STEP 0x58b90bfbe8e7bcd5ULL
#define STEP_REST 0xe4f1d9ccLL
#define STEPS_PER_UNIT 3025551LL /* 32 / ln(2), as a multiple of 2^-16. */

wide __wide_exp(wide head, wide tail) {
    if (head.exponent >= 12)
        return wide_scale(WIDE_ONE, head.sign ? -5000 : 5000); /* Out of any range. */
    int roughly = __to_fixed(head, 16) + __to_fixed(tail, 16);
    int k = (roughly * STEPS_PER_UNIT + (1LL << 31)) >> 32;
    /* The bits that overflow here would have cancelled anyway. */
    i64 r = __to_fixed(head, 68) + __to_fixed(tail, 68) - k * STEP - (k * STEP_REST >> 32);
    wide power = __series(wide_scale(wide_integer(r), -68), __inverse_factorials, 1, 8);
    return __wide_multiply(power, (wide){roots_of_two[k & 31], k >> 5, 0});
}

static wide exponential(wide x) { return __wide_exp(x, (wide){0, ZERO_EXPONENT, 0}); }

wide __wide_expm1(wide x) {
    if (x.exponent < -2)
        return __wide_multiply(x, __series(x, __inverse_factorials + 1, 1, 14));
    return wide_subtract(exponential(x), WIDE_ONE);
}

static double at_infinity_or_nan(double x, double at_minus_infinity) {
    return double_bits(x) == (DOUBLE_SIGN | DOUBLE_INFINITY) ? at_minus_infinity
           : double_is_nan(double_bits(x))                   ? quiet(x)
                                                             : x;
}

double exp(double x) {
    if (!double_is_finite(double_bits(x)))
        return at_infinity_or_nan(x, 0);
    return __narrow(exponential(__widen(x)));
}

double exp2(double x) {
    if (!double_is_finite(double_bits(x)))
        return at_infinity_or_nan(x, 0);
    wide power = __widen(x);
    int whole = power.exponent < 12 ? (int)__to_fixed(power, 0) : 0;
    wide fraction = wide_subtract(power, wide_integer(whole));
    return __narrow(wide_scale(exponential(__wide_multiply(fraction, WIDE_LN2)), whole));
}

double expm1(double x) {
    if (!double_is_finite(double_bits(x)))
        return at_infinity_or_nan(x, -1);
    return __narrow(__wide_expm1(__widen(x)));
}

float expf(float x) { return __narrow_float(exp(x)); }
float exp2f(float x) { return __narrow_float(exp2(x)); }
float expm1f(float x) { return __narrow_float(expm1(x)); }
long double expl(long double x) { return exp(x); }
long double exp2l(long double x) { return exp2(x); }
long double expm1l(long double x) { return expm1(x); }
