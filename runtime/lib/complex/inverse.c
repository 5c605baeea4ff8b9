/* The inverse circular and hyperbolic functions. The formulas for the sine and cosine are from
   Kahan, "Branch cuts for complex elementary functions" (1987): the roots of 1 - z and 1 + z put
   the cuts in their places, and their products do not cancel. */
#include <internal/complex.h>

/* Whether 1 is as nothing beside z. */
static int is_large(double x, double y) { return fabs(x) > LARGE || fabs(y) > LARGE; }

double complex casin(double complex z) {
    double x = __real__ z, y = __imag__ z;
    if (is_large(x, y))
        return CMPLX(atan2(x, fabs(y)), copysign(__real__ clog(z) + LN2, y));
    if (x == 0)
        return CMPLX(x, asinh(y));
    double complex p = csqrt(1 - z), q = csqrt(1 + z);
    return CMPLX(atan2(x, __real__(p * q)), asinh(__imag__(~p * q)));
}

double complex cacos(double complex z) {
    double x = __real__ z, y = __imag__ z;
    if (is_large(x, y))
        return CMPLX(atan2(fabs(y), x), -copysign(__real__ clog(z) + LN2, y));
    if (x == 0)
        return CMPLX(HALF_PI, -asinh(y));
    double complex p = csqrt(1 - z), q = csqrt(1 + z);
    return CMPLX(2 * atan2(__real__ p, __real__ q), asinh(__imag__(~q * p)));
}

double complex catanh(double complex z) {
    double x = __real__ z, y = __imag__ z;
    if (is_large(x, y)) { /* The real part is that of 1 / z. */
        double half = hypot(x / 2, y / 2), real = isinf(half) ? copysign(0, x) : x / half / 4 / half;
        return CMPLX(real, isnan(y) || (isnan(x) && !isinf(y)) ? NAN : copysign(HALF_PI, y));
    }
    if (x == 0)
        return CMPLX(x, atan(y));
    double size = fabs(x), gap = 1 - size;
    double real = gap == 0 && fabs(y) < SMALL ? (LN2 - log(fabs(y))) / 2
                                              : log1p(4 * size / (gap * gap + y * y)) / 4;
    return CMPLX(copysign(real, x), atan2(2 * y, gap * (1 + size) - y * y) / 2);
}

double complex cacosh(double complex z) {
    double complex angle = cacos(z);
    return CMPLX(fabs(__imag__ angle), copysign(__real__ angle, __imag__ z));
}

double complex casinh(double complex z) { return mirrored(casin(mirrored(z))); }
double complex catan(double complex z) { return mirrored(catanh(mirrored(z))); }

float complex casinf(float complex z) { return casin(z); }
long double complex casinl(long double complex z) { return casin(z); }
float complex cacosf(float complex z) { return cacos(z); }
long double complex cacosl(long double complex z) { return cacos(z); }
float complex catanf(float complex z) { return catan(z); }
long double complex catanl(long double complex z) { return catan(z); }
float complex casinhf(float complex z) { return casinh(z); }
long double complex casinhl(long double complex z) { return casinh(z); }
float complex cacoshf(float complex z) { return cacosh(z); }
long double complex cacoshl(long double complex z) { return cacosh(z); }
float complex catanhf(float complex z) { return catanh(z); }
long double complex catanhl(long double complex z) { return catanh(z); }
