// C11 7.12.1 and F.10: zeros, infinities, NaNs and errors. Accuracy has property tests.
#include "check.h"
#include <errno.h>
#include <float.h>
#include <math.h>

static int same(double a, double b) {
    return isnan(b) ? isnan(a) : a == b && !signbit(a) == !signbit(b);
}

#define GIVES(call, value, error) (errno = 0, CHECK(same(call, value) && errno == error))
#define IS(call, value) GIVES(call, value, 0)

static void odd_functions(void) {
    double (*const functions[])(double) = {sin,   tan,   asin,  atan,  sinh, tanh,
                                           asinh, atanh, expm1, log1p, cbrt, erf,
                                           sqrt,  ceil,  floor, round, rint, trunc};
    for (size_t i = 0; i < COUNT(functions); i++) {
        IS(functions[i](0.0), 0.0);
        IS(functions[i](-0.0), -0.0);
        IS(functions[i](NAN), NAN);
    }
}

static void powers(void) {
    IS(pow(NAN, 0), 1), IS(pow(1, NAN), 1), IS(pow(-1, -INFINITY), 1), IS(pow(-1, 1e300), 1);
    IS(pow(-0.0, 3), -0.0), IS(pow(-0.0, 0.5), 0), IS(pow(0.5, INFINITY), 0);
    IS(pow(0.5, -INFINITY), INFINITY), IS(pow(-INFINITY, 3), -INFINITY),
        IS(pow(-INFINITY, -3), -0.0);
    IS(pow(-2, 63), -0x1p63), IS(pow(10, 22), 1e22), IS(pow(81, 0.25), 3),
        IS(pow(2, -1074), 0x1p-1074);
    GIVES(pow(-0.0, -3), -INFINITY, ERANGE), GIVES(pow(-8, 1.0 / 3), NAN, EDOM);
    GIVES(pow(-10, 309), -INFINITY, ERANGE), GIVES(pow(10, -400), 0, ERANGE);
    IS(exp(0), 1), IS(exp(-INFINITY), 0), IS(exp2(-3), 0.125), IS(expm1(-INFINITY), -1);
    GIVES(exp(710), INFINITY, ERANGE), GIVES(exp(-1e300), 0, ERANGE),
        GIVES(expf(89), INFINITY, ERANGE);
    IS(log(1), 0), IS(log(INFINITY), INFINITY), IS(log2(0x1p-1074), -1074), IS(log10(1e15), 15);
    GIVES(log(-0.0), -INFINITY, ERANGE), GIVES(log(-1), NAN, EDOM);
    GIVES(log1p(-1), -INFINITY, ERANGE), GIVES(log1p(-2), NAN, EDOM), GIVES(sqrt(-1), NAN, EDOM);
    IS(cbrt(-27), -3), IS(hypot(3, -4), 5), IS(hypot(NAN, -INFINITY), INFINITY),
        IS(hypot(-0.0, 0), 0);
    IS(hypot(0x3p1000, 0x4p1000), 0x5p1000);
}

static void angles(void) {
    GIVES(sin(INFINITY), NAN, EDOM), GIVES(acos(1.5), NAN, EDOM), GIVES(acosh(0.5), NAN, EDOM);
    GIVES(atanh(-1), -INFINITY, ERANGE), GIVES(sinh(-1000), -INFINITY, ERANGE);
    IS(cos(0), 1), IS(acos(1), 0), IS(acos(-1), M_PI), IS(asin(-1), -M_PI_2), IS(acosh(1), 0);
    IS(atan(INFINITY), M_PI_2), IS(tanh(-INFINITY), -1), IS(tanh(1e300), 1),
        IS(cosh(-INFINITY), INFINITY);
    IS(atan2(-0.0, -0.0), -M_PI), IS(atan2(-0.0, 0), -0.0), IS(atan2(-1, 0), -M_PI_2);
    IS(atan2(1, -INFINITY), M_PI), IS(atan2(INFINITY, INFINITY), M_PI_4),
        IS(atan2(-1, INFINITY), -0.0);
    /* The double that comes nearest to a multiple of pi / 2. */
    IS(cos(6381956970095103 * 0x1p797), -4.6871659242546277e-19);
}

static void near(double actual, double expected) {
    CHECK(fabs(actual - expected) <= 2 * DBL_EPSILON * fabs(expected));
}

static void special_functions(void) {
    IS(erf(-INFINITY), -1), IS(erfc(-INFINITY), 2), IS(erfc(0), 1), GIVES(erfc(30), 0, ERANGE);
    IS(tgamma(1), 1), IS(tgamma(11), 3628800), IS(lgamma(1), 0), IS(lgamma(2), 0);
    GIVES(tgamma(-0.0), -INFINITY, ERANGE), GIVES(tgamma(-2), NAN, EDOM),
        GIVES(tgamma(172), INFINITY, ERANGE);
    GIVES(lgamma(-3), INFINITY, ERANGE), GIVES(tgamma(-300.5), -0.0, ERANGE);
    near(erf(0.5), 0.5204998778130465), near(erf(-2), -0.9953222650189527);
    near(erfc(1.25), 0.07709987174354177), near(erfc(20), 5.395865611607901e-176);
    near(tgamma(0.5), 1.772453850905516), near(tgamma(-4.25), -0.12617664186267893);
    near(tgamma(170.5), 5.56209241456e+305), near(lgamma(1 + 0x1p-30), -5.375739784311044e-10);
    near(lgamma(250), 1128.5237708729908), near(lgamma(-200.25), -863.066043332368);
}

int main(void) {
    odd_functions();
    powers();
    angles();
    special_functions();
}
