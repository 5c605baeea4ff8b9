/* Arithmetic on wide numbers. Each result is within 2^-61 of the true one, relatively; a
   difference, relative to the larger operand. */
#include <internal/float.h>
#include <internal/wide.h>

#define ONE (1ULL << 63)

const u64 __inverse_factorials[] = {
    ONE,
    ONE,
    ONE / 2,
    ONE / 6,
    ONE / 24,
    ONE / 120,
    ONE / 720,
    ONE / 5040,
    ONE / 40320,
    ONE / 362880,
    ONE / 3628800,
    ONE / 39916800,
    ONE / 479001600,
    ONE / 6227020800,
    ONE / 87178291200,
    ONE / 1307674368000,
    ONE / 20922789888000,
    ONE / 355687428096000,
    ONE / 6402373705728000,
    ONE / 121645100408832000,
};

const u64 __inverses[] = {
    ONE,     ONE / 2,  ONE / 3,  ONE / 4,  ONE / 5,  ONE / 6,  ONE / 7,  ONE / 8,
    ONE / 9, ONE / 10, ONE / 11, ONE / 12, ONE / 13, ONE / 14, ONE / 15, ONE / 16,
};

INLINE wide normalised(u32 sign, u64 integer, int scale) {
    if ((i64)integer < 0)
        return (wide){integer, scale + 63, sign};
    if (integer == 0)
        return (wide){0, ZERO_EXPONENT, 0};
    int zeros = leading_zeros64(integer);
    return (wide){integer << zeros, scale + 63 - zeros, sign};
}

wide __wide(u32 sign, u64 integer, int scale) { return normalised(sign, integer, scale); }

wide __widen(double finite) {
    u64 x = double_bits(finite);
    if (double_is_zero(x))
        return (wide){0, ZERO_EXPONENT, double_sign(x)};
    int exponent;
    u64 significand = double_unpack(x, &exponent);
    return (wide){significand << 11, exponent - DOUBLE_BIAS, double_sign(x)};
}

double __narrow(wide x) {
    if (x.significand == 0)
        return as_double(double_with_sign(x.sign, 0));
    u64 result = double_pack(x.sign, x.exponent + DOUBLE_BIAS, align_for_packing(x.significand, 0));
    if (double_is_zero(result) || !double_is_finite(result))
        errno = ERANGE;
    return as_double(result);
}

float __narrow_float(double x) {
    u32 result = float_bits(x);
    if (float_is_zero(result) ? !double_is_zero(double_bits(x))
                              : float_is_infinite(result) && double_is_finite(double_bits(x)))
        errno = ERANGE;
    return as_float(result);
}

INLINE u64 fixed_magnitude(wide x, int bits) {
    int shift = x.exponent - 63 + bits;
    if (shift <= -64 || shift >= 64)
        return 0;
    return shift > 0 ? x.significand << shift : x.significand >> -shift;
}

u64 __to_fixed(wide x, int bits) {
    u64 magnitude = fixed_magnitude(x, bits);
    return x.sign ? -magnitude : magnitude;
}

wide __wide_add(wide a, wide b) {
    int swap = wide_is_smaller(a, b);
    wide large = swap ? b : a, small = swap ? a : b;
    int distance = large.exponent - small.exponent;
    u64 addend = distance < 64 ? small.significand >> distance : 0;
    if (a.sign != b.sign)
        return normalised(large.sign, large.significand - addend, large.exponent - 63);
    u64 sum = large.significand + addend;
    if (sum < addend)
        return (wide){sum >> 1 | ONE, large.exponent + 1, large.sign};
    return (wide){sum, large.exponent, large.sign};
}

/* Rounds to nearest, so that the errors of a long product do not all lean one way. */
wide __wide_multiply(wide a, wide b) {
    u64 lower, upper = full_product(a.significand, b.significand, &lower);
    int exponent = a.exponent + b.exponent + 1;
    if (upper == 0)
        return (wide){0, ZERO_EXPONENT, a.sign ^ b.sign};
    if (upper < ONE) {
        upper = upper << 1 | lower >> 63;
        lower <<= 1;
        exponent--;
    }
    return (wide){upper + (lower >= ONE && upper != ~0ULL), exponent, a.sign ^ b.sign};
}

/* a * b / 2^64, up to 2 too small: the least of the four partial products is left out. */
INLINE u64 upper_product(u64 a, u64 b) {
    return product(high(a), high(b)) + high(product(high(a), low(b))) +
           high(product(low(a), high(b)));
}

INLINE u64 times_word(u64 a, u32 b) { return product(high(a), b) + high(product(low(a), b)); }

/* If b * y = 1 - e, then a / b = a * y * (1 + e + e^2 + ...), and e^3 is too small to count. */
wide __wide_divide(wide a, wide b) {
    u32 y = reciprocal(high(b.significand));
    u64 e = ~(times_word(b.significand, y) << 1 | 1);
    e += product(e >> 8, e >> 8) >> 48;
    u64 estimate = times_word(a.significand, y);
    u64 quotient = estimate + upper_product(estimate, e);
    return normalised(a.sign ^ b.sign, quotient, a.exponent - b.exponent - 63);
}

wide __series(wide x, const u64 *terms, int stride, int count) {
    u64 factor = fixed_magnitude(x, 64);
    const u64 *term = terms + (count - 1) * stride;
    u64 sum = *term;
    while (term != terms) {
        u64 rest = upper_product(sum, factor);
        term -= stride;
        sum = x.sign ? *term - rest : *term + rest;
    }
    return normalised(0, sum, -63);
}
