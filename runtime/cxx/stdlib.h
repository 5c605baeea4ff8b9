// C++ overloads abs(), which would otherwise cut every argument to an int.
#pragma once
#include_next <stdlib.h>

extern "C++" {
inline long abs(long x) { return labs(x); }
inline long long abs(long long x) { return llabs(x); }
inline float abs(float x) { return __builtin_fabsf(x); }
inline double abs(double x) { return __builtin_fabs(x); }
inline long double abs(long double x) { return __builtin_fabsl(x); }
}
