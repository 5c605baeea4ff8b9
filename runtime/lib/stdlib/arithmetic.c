#include <inttypes.h>
#include <stdlib.h>

int abs(int x) { return x < 0 ? -(unsigned)x : (unsigned)x; }
long labs(long x) { return abs(x); }
long long llabs(long long x) { return x < 0 ? -(unsigned long long)x : (unsigned long long)x; }
intmax_t imaxabs(intmax_t x) { return llabs(x); }

div_t div(int a, int b) { return (div_t){a / b, a % b}; }
ldiv_t ldiv(long a, long b) { return (ldiv_t){a / b, a % b}; }
lldiv_t lldiv(long long a, long long b) { return (lldiv_t){a / b, a % b}; }
imaxdiv_t imaxdiv(intmax_t a, intmax_t b) { return (imaxdiv_t){a / b, a % b}; }
