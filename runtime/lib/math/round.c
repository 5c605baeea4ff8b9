/* Rounding to whole numbers: add a bias to the bits, and clear those of the fraction. A carry into
   the exponent is just right. */
#include <internal/wide.h>
#include <math.h>

#define DOUBLE_HALF 0x3fe0000000000000ULL

enum direction { INWARDS, OUTWARDS, TIES_OUTWARDS, TIES_TO_EVEN };

INLINE double to_whole(double x, enum direction direction) {
    u64 bits = double_bits(x), size = double_magnitude(bits);
    int exponent = double_exponent(bits) - DOUBLE_BIAS;
    if (exponent >= 52)
        return double_is_nan(bits) ? quiet(x) : x;
    if (exponent < 0) {
        int to_one = direction == OUTWARDS        ? size != 0
                     : direction == TIES_OUTWARDS ? size >= DOUBLE_HALF
                                                  : direction == TIES_TO_EVEN && size > DOUBLE_HALF;
        return as_double(double_with_sign(double_sign(bits), to_one ? DOUBLE_ONE : 0));
    }
    u64 fraction = DOUBLE_FRACTION >> exponent;
    if (direction == OUTWARDS)
        bits += fraction;
    else if (direction != INWARDS)
        bits += fraction / 2 + (direction == TIES_OUTWARDS || bits & (fraction + 1));
    return as_double(bits & ~fraction);
}

double trunc(double x) { return to_whole(x, INWARDS); }
double floor(double x) { return to_whole(x, double_sign(double_bits(x)) ? OUTWARDS : INWARDS); }
double ceil(double x) { return to_whole(x, double_sign(double_bits(x)) ? INWARDS : OUTWARDS); }
double round(double x) { return to_whole(x, TIES_OUTWARDS); }
double rint(double x) { return to_whole(x, TIES_TO_EVEN); }
double nearbyint(double x) { return rint(x); }

double modf(double x, double *whole) {
    u64 bits = double_bits(x);
    *whole = trunc(x);
    u64 fraction = double_is_infinite(bits) ? 0 : double_magnitude(double_bits(x - *whole));
    return as_double(double_with_sign(double_sign(bits), fraction));
}

float modff(float x, float *whole) {
    double exact, fraction = modf(x, &exact);
    *whole = exact;
    return fraction;
}

long double modfl(long double x, long double *whole) {
    *whole = trunc(x);
    return modf(x, &(double){0});
}

float truncf(float x) { return trunc(x); }
float floorf(float x) { return floor(x); }
float ceilf(float x) { return ceil(x); }
float roundf(float x) { return round(x); }
float rintf(float x) { return rint(x); }
float nearbyintf(float x) { return nearbyint(x); }
long double truncl(long double x) { return trunc(x); }
long double floorl(long double x) { return floor(x); }
long double ceill(long double x) { return ceil(x); }
long double roundl(long double x) { return round(x); }
long double rintl(long double x) { return rint(x); }
long double nearbyintl(long double x) { return nearbyint(x); }

long lrint(double x) { return rint(x); }
long lrintf(float x) { return rint(x); }
long lrintl(long double x) { return rint(x); }
long lround(double x) { return round(x); }
long lroundf(float x) { return round(x); }
long lroundl(long double x) { return round(x); }
long long llrint(double x) { return rint(x); }
long long llrintf(float x) { return rint(x); }
long long llrintl(long double x) { return rint(x); }
long long llround(double x) { return round(x); }
long long llroundf(float x) { return round(x); }
long long llroundl(long double x) { return round(x); }
