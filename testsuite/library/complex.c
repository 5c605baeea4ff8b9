/* C11 7.3 and 7.25. The end-to-end tests compare many more values with another library's. */
#include "check.h"
#include <tgmath.h>

#define HAS_TYPE(expression, type) _Static_assert(_Generic((expression), type: 1), #expression)
HAS_TYPE(sqrt(I), float complex);
HAS_TYPE(pow(I, 2), double complex);
HAS_TYPE(pow(2.0L, I), long double complex);
HAS_TYPE(fabs(I), float);
HAS_TYPE(cimag(1), double);
HAS_TYPE(exp(1.0f), float);

static int is_near(double complex z, double complex w) { return fabs(z - w) < 1e-15 * fabs(w); }

/* As clang's IR calls it: the words of the argument follow the hidden pointer without padding. */
void *conj_of_words(double complex *, int, int, int, int) __asm__("conjl");

int main(void) {
    static const double complex z = CMPLX(0.5, -0.75);
    CHECK(creal(z) == 0.5 && (cimag)(z) == -0.75 && conj(z) == 0.5 + 0.75 * I && fabs(3 + 4 * I) == 5);
    CHECK(sqrt(CMPLX(-4, 0.0)) == 2 * I && sqrt(CMPLX(-4, -0.0)) == -2 * I);
    CHECK(cproj(CMPLX(NAN, -INFINITY)) == INFINITY && carg(-1.0) == M_PI);
    CHECK(is_near(exp(log(z)), z) && is_near(pow(z, 2), z * z));
    CHECK(is_near(sin(asin(z)), z) && is_near(cos(acos(z)), z) && is_near(tan(atan(z)), z));
    CHECK(is_near(sinh(asinh(z)), z) && is_near(cosh(acosh(z)), z) && is_near(tanh(atanh(z)), z));
    union { double complex z; int w[4]; } in = {z}, out;
    conj_of_words(&out.z, in.w[0], in.w[1], in.w[2], in.w[3]);
    CHECK(out.z == conj(z));
    return 0;
}
