// C++ overloads these for float, and has functions where C has macros.
#pragma once
#include_next <math.h>
#include <stdlib.h>

#undef isfinite
#undef isinf
#undef isnan
#undef isnormal
#undef signbit

#define __FOR_EACH_UNARY(F)                                                                        \
    F(acos) F(asin) F(atan) F(cos) F(sin) F(tan) F(acosh) F(asinh) F(atanh) F(cosh) F(sinh)        \
    F(tanh) F(exp) F(exp2) F(expm1) F(log) F(log10) F(log1p) F(log2) F(logb) F(fabs) F(sqrt)       \
    F(cbrt) F(erf) F(erfc) F(lgamma) F(tgamma) F(ceil) F(floor) F(nearbyint) F(rint) F(round)      \
    F(trunc)
#define __FOR_EACH_BINARY(F)                                                                       \
    F(atan2) F(pow) F(fmod) F(hypot) F(remainder) F(copysign) F(nextafter) F(fdim) F(fmax) F(fmin)

extern "C++" {
// Only a float chooses these templates, so that an integer still goes to C's function.
template <class> struct __only_float {};
template <> struct __only_float<float> { typedef float type; };
#define __UNARY(name)                                                                              \
    template <class T> typename __only_float<T>::type name(T x) { return name##f(x); }
#define __BINARY(name)                                                                             \
    template <class T> typename __only_float<T>::type name(T x, T y) { return name##f(x, y); }
__FOR_EACH_UNARY(__UNARY)
__FOR_EACH_BINARY(__BINARY)

template <class T> bool isfinite(T x) { return fpclassify(x + 0.0f) > FP_INFINITE; }
template <class T> bool isinf(T x) { return fpclassify(x + 0.0f) == FP_INFINITE; }
template <class T> bool isnan(T x) { return x != x; }
template <class T> bool isnormal(T x) { return fpclassify(x + 0.0f) == FP_NORMAL; }
template <class T> bool signbit(T x) { return __signbit(x); }
}
