/* The complex exponential, and the hyperbolic and circular functions. */
#include <internal/complex.h>

/* Below this, exp() does not overflow. */
#define MAX_EXPONENT 709

/* exp(x) * z * scale, which may be in range when exp(x) is not. */
static double complex times_exp(double x, double complex z, double scale) {
    if (x < MAX_EXPONENT)
        return exp(x) * scale * z;
    double root = exp(x / 4);
    return z * root * root * root * (root * scale);
}

double complex cexp(double complex z) {
    double x = __real__ z, y = __imag__ z;
    if (y == 0)
        return CMPLX(exp(x), y);
    if (isinf(x) && !isfinite(y))
        return x > 0 ? CMPLX(x, NAN) : CMPLX(0, copysign(0, y));
    return times_exp(x, CMPLX(cos(y), sin(y)), 1);
}

double complex csinh(double complex z) {
    double x = __real__ z, y = __imag__ z;
    if (y == 0)
        return CMPLX(sinh(x), y);
    if (!isfinite(y) && (x == 0 || isinf(x)))
        return CMPLX(x, NAN);
    if (fabs(x) > MAX_EXPONENT)
        return times_exp(fabs(x), CMPLX(copysign(1, x) * cos(y), sin(y)), 0.5);
    return CMPLX(sinh(x) * cos(y), cosh(x) * sin(y));
}

double complex ccosh(double complex z) {
    double x = __real__ z, y = __imag__ z;
    if (y == 0)
        return CMPLX(cosh(x), copysign(0, x) * y);
    if (!isfinite(y) && (x == 0 || isinf(x)))
        return x == 0 ? CMPLX(NAN, 0) : CMPLX(INFINITY, NAN);
    if (fabs(x) > MAX_EXPONENT)
        return times_exp(fabs(x), CMPLX(cos(y), copysign(1, x) * sin(y)), 0.5);
    return CMPLX(cosh(x) * cos(y), sinh(x) * sin(y));
}

/* The formula of Kahan, "Branch cuts for complex elementary functions" (1987), has no cancellation. */
double complex ctanh(double complex z) {
    double x = __real__ z, y = __imag__ z;
    if (y == 0)
        return CMPLX(tanh(x), y);
    if (!isfinite(y))
        return isinf(x) ? CMPLX(copysign(1, x), copysign(0, y)) : CMPLX(x == 0 ? x : NAN, NAN);
    if (fabs(x) > 22) /* tanh(x) rounds to 1. */
        return CMPLX(copysign(1, x), 4 * sin(y) * cos(y) * exp(-2 * fabs(x)));
    double t = tan(y), secant_squared = 1 + t * t, s = sinh(x);
    return CMPLX(secant_squared * cosh(x) * s, t) / (1 + secant_squared * s * s);
}

double complex csin(double complex z) { return mirrored(csinh(mirrored(z))); }
double complex ccos(double complex z) { return ccosh(mirrored(~z)); }
double complex ctan(double complex z) { return mirrored(ctanh(mirrored(z))); }

float complex cexpf(float complex z) { return cexp(z); }
long double complex cexpl(long double complex z) { return cexp(z); }
float complex csinhf(float complex z) { return csinh(z); }
long double complex csinhl(long double complex z) { return csinh(z); }
float complex ccoshf(float complex z) { return ccosh(z); }
long double complex ccoshl(long double complex z) { return ccosh(z); }
float complex ctanhf(float complex z) { return ctanh(z); }
long double complex ctanhl(long double complex z) { return ctanh(z); }
float complex csinf(float complex z) { return csin(z); }
long double complex csinl(long double complex z) { return csin(z); }
float complex ccosf(float complex z) { return ccos(z); }
long double complex ccosl(long double complex z) { return ccos(z); }
float complex ctanf(float complex z) { return ctan(z); }
long double complex ctanl(long double complex z) { return ctan(z); }
