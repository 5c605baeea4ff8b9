// C11 7.12 and 7.25: the functions whose results are exact, in all three types.
#include "check.h"
#include <float.h>
#include <limits.h>
#include <tgmath.h>

#define HAS_TYPE(value, type) _Generic(value, type : 1, default : 0)

int main(void) {
    CHECK(fpclassify(0.0) == FP_ZERO && fpclassify(1e-40F) == FP_SUBNORMAL && isnormal(1e-40));
    CHECK(isinf(HUGE_VALF) && isinf(-HUGE_VALL) && isnan(nan("")) && isnan(nanf("")) &&
          isfinite(DBL_MAX));
    CHECK(signbit(-0.0F) && !signbit(NAN) && copysign(2, -0.0) == -2 && fabs(-3.0F) == 3);
    CHECK(isunordered(NAN, 1.0) && !islessgreater(NAN, 1.0) && islessgreater(1.0, 2.0) &&
          isless(1.0, 2.0));

    CHECK(round(2.5) == 3 && rint(2.5) == 2 && nearbyint(-3.5) == -4 &&
          round(0.49999999999999994) == 0);
    CHECK(floor(-0.5) == -1 && signbit(ceil(-0.5)) && trunc(-1.9L) == -1 && ceil(1e-30F) == 1);
    CHECK(lround(-2.5) == -3 && lrint(0.5F) == 0 && llround(1e15 + 0.5) == 1000000000000001);

    int exponent, quotient;
    double whole;
    float whole_float;
    CHECK(frexp(48.0, &exponent) == 0.75 && exponent == 6 && frexp(0.0, &exponent) == 0 &&
          exponent == 0);
    CHECK(frexp(DBL_TRUE_MIN, &exponent) == 0.5 && exponent == -1073);
    CHECK(ldexp(3.0, -1075) == 0x1p-1073 && isinf(scalbn(1.0, INT_MAX)) &&
          scalbln(1.0F, -150) == 0);
    CHECK(ilogb(0.3) == -2 && logb(0x1p-1030) == -1030 && ilogb(0.0) == FP_ILOGB0);
    CHECK(modf(-2.75, &whole) == -0.75 && whole == -2 && signbit(modf(-2, &whole)));
    CHECK(modff(INFINITY, &whole_float) == 0 && isinf(whole_float));

    CHECK(fmod(-7.5, 2) == -1.5 && fmod(1e300, 7) == 1 && isnan(fmod(1.0, 0)));
    CHECK(remainder(5.0, 2) == 1 && remainder(7.0, 2) == -1 && remainder(0.75, 1) == -0.25);
    CHECK(remquo(-13.0, 4, &quotient) == -1 && quotient % 8 == -3);
    CHECK(fma(1 + DBL_EPSILON, 1 - DBL_EPSILON, -1) == -0x1p-104 &&
          fma(DBL_MAX, 2, -DBL_MAX) == DBL_MAX);

    CHECK(fmax(NAN, 1.0) == 1 && fmin(2.0, NAN) == 2 && fmin(-1, 1) == -1);
    CHECK(fdim(5, 3) == 2 && fdim(3, 5) == 0);
    CHECK(nextafter(1.0, 2) == 1 + DBL_EPSILON && nextafter(0.0, -1) == -DBL_TRUE_MIN);
    CHECK(nextafter(-1.0F, 0.0F) == -1 + FLT_EPSILON / 2 && nexttoward(INFINITY, 0) == FLT_MAX);

    CHECK(HAS_TYPE(sqrt(4.0F), float) && HAS_TYPE(sqrt(4), double) &&
          HAS_TYPE(sqrt(4.0L), long double));
    CHECK(HAS_TYPE(pow(2.0F, 2), double) && HAS_TYPE(pow(2.0F, 2.0F), float) &&
          pow(2.0L, 10) == 1024);
}
