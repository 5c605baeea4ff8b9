/* The numbers that the mathematical functions compute with: floating point with a 64-bit
   significand and no limit on the exponent.

   Without an FPU these cost no more than doubles, and their 11 extra bits let each function use the
   textbook formula and a Taylor series: a few dozen errors of 2^-63 vanish in the one rounding at
   the end. There are no infinities or NaNs; callers deal with those first. */
#pragma once
#include <errno.h>
#include <internal/double.h>

/* significand * 2^(exponent - 63). The top bit is set, unless the number is zero. */
typedef struct {
    u64 significand;
    int exponent;
    u32 sign;
} wide;

enum { ZERO_EXPONENT = -(1 << 24) };

#define WIDE_ONE ((wide){1ULL << 63, 0, 0})
#define WIDE_LN2 ((wide){0xb17217f7d1cf79acULL, -1, 0})
#define WIDE_HALF_PI ((wide){0xc90fdaa22168c235ULL, 0, 0})

/* lib/math/wide.c */
wide __wide(u32 sign, u64 integer, int scale); /* integer * 2^scale */
wide __widen(double finite);
double __narrow(wide x);          /* Sets ERANGE on overflow, or underflow to zero. */
float __narrow_float(double x);   /* Likewise. */
u64 __to_fixed(wide x, int bits); /* x * 2^bits, truncated, in two's complement modulo 2^64. */
wide __wide_add(wide a, wide b);
wide __wide_multiply(wide a, wide b);
wide __wide_divide(wide a, wide b);

/* The sum of terms[i * stride] * x^i for i below `count`. The terms are multiples of 2^-63, and so
   must every partial sum lie between 0 and 2. |x| < 1. */
wide __series(wide x, const u64 *terms, int stride, int count);
extern const u64 __inverse_factorials[]; /* 1 / n!, for n up to 19. */
extern const u64 __inverses[];           /* 1 / (n + 1), for n up to 15. */

/* Functions that others build on. */
wide __wide_sqrt(wide x);
wide __wide_exp(wide head, wide tail); /* e^(head + tail). The tail is much the smaller. */
wide __wide_expm1(wide x);
wide __wide_log(wide x); /* x is positive, with an exponent within 1400 of zero. */
wide __wide_log_parts(wide x, wide *tail); /* The same in two parts, good to about 70 bits. */
wide __wide_log1p(wide x);
wide __wide_sin(wide x); /* |x| <= pi / 4 */

INLINE wide wide_integer(i64 n) { return __wide(high(n) & SIGN_BIT, n < 0 ? -(u64)n : (u64)n, 0); }
INLINE wide wide_with_sign(wide x, u32 sign) { return (wide){x.significand, x.exponent, sign}; }
INLINE wide wide_negate(wide x) { return wide_with_sign(x, x.sign ^ SIGN_BIT); }
INLINE wide wide_scale(wide x, int twos) {
    return (wide){x.significand, x.exponent + twos, x.sign};
}
INLINE wide wide_subtract(wide a, wide b) { return __wide_add(a, wide_negate(b)); }
INLINE wide wide_square(wide x) { return __wide_multiply(x, x); }
INLINE wide wide_magnitude(double x) { return wide_with_sign(__widen(x), 0); }

INLINE int wide_is_smaller(wide a, wide b) {
    return a.exponent != b.exponent ? a.exponent < b.exponent : a.significand < b.significand;
}

/* The exact product of two numbers other than zero, in two parts. */
INLINE wide wide_exact_product(wide a, wide b, wide *tail) {
    u64 lower, upper = full_product(a.significand, b.significand, &lower);
    *tail = __wide(a.sign ^ b.sign, lower, a.exponent + b.exponent - 126);
    return __wide(a.sign ^ b.sign, upper, a.exponent + b.exponent - 62);
}

INLINE double domain_error(void) {
    errno = EDOM;
    return as_double(DOUBLE_INVALID);
}

INLINE double pole_error(u32 sign) {
    errno = ERANGE;
    return as_double(double_with_sign(sign, DOUBLE_INFINITY));
}

INLINE double quiet(double nan) { return as_double(double_bits(nan) | DOUBLE_QUIET); }
