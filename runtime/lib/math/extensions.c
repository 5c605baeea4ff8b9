/* What C23 and GNU add to <math.h>, in terms of the rest. */
#include <errno.h>
#include <math.h>

double exp10(double x) { return pow(10, x); }
float exp10f(float x) { return powf(10, x); }
long double exp10l(long double x) { return pow(10, x); }

/* To nearest is the only way of rounding that there is. */
double roundeven(double x) { return rint(x); }
float roundevenf(float x) { return rintf(x); }
long double roundevenl(long double x) { return rint(x); }

/* As nextafter(), but with no error at the ends of the range. */
static double step(double x, double towards, int is_float) {
    int saved_errno = errno;
    x = is_float ? nextafterf(x, towards) : nextafter(x, towards);
    errno = saved_errno;
    return x;
}

double nextup(double x) { return step(x, INFINITY, 0); }
float nextupf(float x) { return step(x, INFINITY, 1); }
long double nextupl(long double x) { return step(x, INFINITY, 0); }
double nextdown(double x) { return step(x, -INFINITY, 0); }
float nextdownf(float x) { return step(x, -INFINITY, 1); }
long double nextdownl(long double x) { return step(x, -INFINITY, 0); }

void sincos(double x, double *sine, double *cosine) { *sine = sin(x), *cosine = cos(x); }
void sincosf(float x, float *sine, float *cosine) { *sine = sinf(x), *cosine = cosf(x); }
