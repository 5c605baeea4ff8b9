/* The `__builtin_` functions, on constants and at run time. */
#include "check.h"
#include <limits.h>

#define GIVES(name, value, result) CHECK(__builtin_##name(value) == (result) && __builtin_##name(LATE(value)) == (result))
#define OVERFLOWS(name, a, b, type, wrapped, flag)                                                 \
    ({ type result; CHECK(__builtin_##name##_overflow(LATE(a), LATE(b), &result) == flag && result == (wrapped)); })

STATIC(__builtin_clz(1) == 31 && __builtin_constant_p(1 + 2) && __builtin_strlen("abc") == 3);
STATIC(__builtin_types_compatible_p(const int, int) && !__builtin_types_compatible_p(int, long));
HAS_TYPE(__builtin_choose_expr(0, 1, 1.0f), float);
static const double infinity = __builtin_inf();
static const float nan = __builtin_nanf("");

static void bits(void) {
    GIVES(clzll, 1LL << 33, 30);
    GIVES(ctz, 0x80, 7);
    GIVES(ctzll, 1LL << 33, 33);
    GIVES(popcountll, -1LL, 64);
    GIVES(parity, 7, 1);
    GIVES(ffs, 0, 0);
    GIVES(ffsll, 1LL << 40, 41);
    GIVES(clrsb, -2, 30);
    GIVES(bswap16, 0x1234, 0x3412);
    GIVES(bswap32, 0x12345678, 0x78563412);
    GIVES(bswap64, 0x0102030405060708, 0x0807060504030201);
    GIVES(abs, -3, 3);
    GIVES(llabs, -(1LL << 40), 1LL << 40);
}

static void floating(void) {
    GIVES(fabs, -2.5, 2.5);
    GIVES(isinf_sign, -__builtin_inff(), -1);
    GIVES(isnormal, 1e-310, 0);
    GIVES(isfinite, 1e38f, 1);
    CHECK(__builtin_isnan(nan) && !__builtin_isnan(infinity) && __builtin_isinf(infinity) && __builtin_signbit(LATE(-0.0)));
    CHECK(__builtin_copysign(2, LATE(-0.0)) == -2 && __builtin_isunordered(nan, 1) && __builtin_islessgreater(1.0, 2));
    CHECK(__builtin_fpclassify(0, 1, 2, 3, 4, LATE(1e-40f)) == 3 && __builtin_fpclassify(0, 1, 2, 3, 4, -0.0) == 4);
}

static void overflow(void) {
    OVERFLOWS(add, INT_MAX, 1, int, INT_MIN, 1);
    OVERFLOWS(add, INT_MAX, 1, unsigned, 0x80000000, 0);
    OVERFLOWS(add, ULLONG_MAX, -1, unsigned long long, ULLONG_MAX - 1, 0);
    OVERFLOWS(uaddll, ULLONG_MAX, 1, unsigned long long, 0, 1);
    OVERFLOWS(sub, 0u, 1u, signed char, -1, 0);
    OVERFLOWS(sub, 0u, 1u, unsigned, UINT_MAX, 1);
    OVERFLOWS(ssubll, LLONG_MIN, 1, long long, LLONG_MAX, 1);
    OVERFLOWS(mul, -65536, 32768, int, INT_MIN, 0);
    OVERFLOWS(mul, UINT_MAX, UINT_MAX, long long, -8589934591, 1);
    OVERFLOWS(mul, -1, 0, unsigned, 0, 0);
    OVERFLOWS(mul, LLONG_MIN, -1, unsigned long long, 1uLL << 63, 0);
    OVERFLOWS(mul, 1LL << 32, 1LL << 32, long long, 0, 1);
}

int main(void) {
    bits();
    floating();
    overflow();
    char buffer[8];
    CHECK(__builtin_memset(buffer, 'x', 8) == buffer && __builtin_memcpy(buffer + 1, "ab", 3) == buffer + 1);
    CHECK(__builtin_strcmp(buffer, "xab") == 0 && __builtin_expect(LATE(5), 0) == 5);
    __builtin_prefetch(buffer);
    if (LATE(0)) __builtin_unreachable();
}
