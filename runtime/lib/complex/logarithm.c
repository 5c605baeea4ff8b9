/* The complex logarithm, powers and square root. Each has a cut along the negative real axis. */
#include <internal/complex.h>

/* log |z|. Near the unit circle it takes x * x + y * y - 1 with the squares' rounding errors. */
static double log_of_size(double x, double y) {
    double size = hypot(x, y);
    if (size > LARGE)
        return log(hypot(x / 2, y / 2)) + LN2;
    if (size < SMALL)
        return log(hypot(x * 0x1p54, y * 0x1p54)) - 54 * LN2;
    if (!(size > 0.75 && size < 1.5))
        return log(size);
    double large = fmax(fabs(x), fabs(y)), small = fmin(fabs(x), fabs(y));
    double first = large * large, second = small * small;
    double errors = fma(large, large, -first) + fma(small, small, -second);
    return log1p(first - 1 + second + errors) / 2;
}

double complex clog(double complex z) { return CMPLX(log_of_size(__real__ z, __imag__ z), carg(z)); }

double complex cpow(double complex z, double complex w) { return cexp(w * clog(z)); }

double complex csqrt(double complex z) {
    double x = __real__ z, y = __imag__ z;
    if (isinf(y))
        return CMPLX(INFINITY, y);
    if (x == 0 && y == 0)
        return CMPLX(0, y);
    /* The larger part of the root is a sum without cancellation, and gives the smaller. */
    double size = fabs(x) + fabs(y), scale = size > LARGE ? 0.5 : size < SMALL ? 0x1p54 : 1;
    double complex scaled = z * (scale * scale);
    double large = sqrt((fabs(__real__ scaled) + cabs(scaled)) / 2) / scale;
    double small = fabs(y) / (2 * large);
    return x < 0 ? CMPLX(small, copysign(large, y)) : CMPLX(large, copysign(small, y));
}

float complex clogf(float complex z) { return clog(z); }
long double complex clogl(long double complex z) { return clog(z); }
float complex cpowf(float complex z, float complex w) { return cpow(z, w); }
long double complex cpowl(long double complex z, long double complex w) { return cpow(z, w); }
float complex csqrtf(float complex z) { return csqrt(z); }
long double complex csqrtl(long double complex z) { return csqrt(z); }
