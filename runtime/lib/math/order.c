/* The order of numbers: the larger, the smaller, and the next. */
#include <errno.h>
#include <internal/float.h>
#include <math.h>

int __compare(double x, double y) { return x < y ? -1 : x > y ? 1 : x == y ? 0 : 2; }

/* A NaN is missing data, and -0 is less than +0. */
double fmax(double x, double y) { return x > y || y != y || (x == y && signbit(y)) ? x : y; }
double fmin(double x, double y) { return x < y || y != y || (x == y && signbit(x)) ? x : y; }

double fdim(double x, double y) {
    double excess = x <= y ? 0 : x - y;
    if (isinf(excess) && isfinite(x) && isfinite(y))
        errno = ERANGE;
    return excess;
}

/* Numbers of one sign are in the order of their bits. */
double nextafter(double x, double y) {
    if (x == y || x != x || y != y)
        return x == y ? y : x + y;
    u64 bits = x == 0 ? double_with_sign(y < 0 ? SIGN_BIT : 0, 1)
                      : double_bits(x) + ((x < y) == (x > 0) ? 1 : -1);
    if (!double_is_normal(bits))
        errno = ERANGE;
    return as_double(bits);
}

float nexttowardf(float x, long double y) {
    if (x == y || x != x || y != y)
        return x == y ? y : x + y;
    u32 bits = x == 0 ? (y < 0 ? SIGN_BIT : 0) | 1 : float_bits(x) + ((x < y) == (x > 0) ? 1 : -1);
    if (!float_is_normal(bits))
        errno = ERANGE;
    return as_float(bits);
}

float nextafterf(float x, float y) { return nexttowardf(x, y); }
double nexttoward(double x, long double y) { return nextafter(x, y); }
long double nextafterl(long double x, long double y) { return nextafter(x, y); }
long double nexttowardl(long double x, long double y) { return nextafter(x, y); }

float fmaxf(float x, float y) { return fmax(x, y); }
float fminf(float x, float y) { return fmin(x, y); }
float fdimf(float x, float y) { return fdim(x, y); }
long double fmaxl(long double x, long double y) { return fmax(x, y); }
long double fminl(long double x, long double y) { return fmin(x, y); }
long double fdiml(long double x, long double y) { return fdim(x, y); }
