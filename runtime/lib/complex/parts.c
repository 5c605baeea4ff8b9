/* The parts of a complex number, in both kinds of coordinates. */
#include <internal/complex.h>

double creal(double complex z) { return __real__ z; }
double cimag(double complex z) { return __imag__ z; }
double cabs(double complex z) { return hypot(__real__ z, __imag__ z); }
double carg(double complex z) { return atan2(__imag__ z, __real__ z); }
double complex conj(double complex z) { return ~z; }

double complex cproj(double complex z) {
    return isinf(__real__ z) || isinf(__imag__ z) ? CMPLX(INFINITY, copysign(0, __imag__ z)) : z;
}

float crealf(float complex z) { return creal(z); }
long double creall(long double complex z) { return creal(z); }
float cimagf(float complex z) { return cimag(z); }
long double cimagl(long double complex z) { return cimag(z); }
float cabsf(float complex z) { return cabs(z); }
long double cabsl(long double complex z) { return cabs(z); }
float cargf(float complex z) { return carg(z); }
long double cargl(long double complex z) { return carg(z); }
float complex conjf(float complex z) { return conj(z); }
long double complex conjl(long double complex z) { return conj(z); }
float complex cprojf(float complex z) { return cproj(z); }
long double complex cprojl(long double complex z) { return cproj(z); }
