/* What the complex functions share. Those for float and long double go through the one for double.
   Infinities, NaNs and the signs of zeros follow C11 G.6. */
#pragma once
#include <complex.h>
#include <math.h>

#define LN2 0.693147180559945309417
#define HALF_PI 1.57079632679489661923

/* Between these, the square of a number neither overflows nor underflows. */
#define SMALL 0x1p-500
#define LARGE 0x1p500

/* y + ix for x + iy. For an odd function f, mirrored(f(mirrored(z))) is f(iz) / i, which turns a
   hyperbolic function into a circular one and back. */
static inline double complex mirrored(double complex z) { return CMPLX(__imag__ z, __real__ z); }
