/* Complex types, their conversions and operators, and GNU's additions to them. */
#include "check.h"
#include <stdarg.h>

typedef float _Complex single;
typedef double _Complex twice;
#define Z(x, y) __builtin_complex((double)(x), (double)(y))
#define INF __builtin_inf()

STATIC(sizeof(single) == 8 && _Alignof(single) == 4 && sizeof(long _Complex double) == 16);
STATIC(sizeof(_Complex) == 16 && sizeof(__complex__ unsigned char) == 2 && (int)(3.5 + 2i) == 3);
HAS_TYPE(1.0if + 1, single);
HAS_TYPE(1.0fj * 2.0, twice);
HAS_TYPE(1.0iL / 2.0i, long double _Complex);
HAS_TYPE(2ui, _Complex unsigned);
HAS_TYPE(2i + 1.0f, single);
HAS_TYPE((_Complex char)1 + (_Complex short)1, _Complex short);
HAS_TYPE((_Complex char)1 + (char)1, _Complex int);
HAS_TYPE(1 ? 1.0if : 2.0, twice);
HAS_TYPE(__imag__ 1.0if, float);

static const twice base = 1 + 2.0i;
static const double half = 0.5;
static twice derived = base * base / 2.0i + half, table[3] = {1, [2] = {-3.0i}};
static double part = __imag__ ~base;
static struct __attribute__((packed)) { char c; single z; int bits : 5; } packed = {1, 2 - 1.0i, 3};

static int calls;
static twice counted(twice z) { return calls++, z; }
static single narrow(char c, single a, twice b, _Complex char d) { return c + a + b + d; }
static twice old_style(z) single z; { return z; }

static twice sum(int count, ...) {
    va_list list;
    va_start(list, count);
    twice total = 0;
    while (count--) {
        total += va_arg(list, single);
        total += va_arg(list, twice);
    }
    va_end(list);
    return total;
}

#define BOTH(a, op, b, result) CHECK(((a)op(b)) == (result) && (LATE(a) op LATE(b)) == (result))

static void operators(void) {
    BOTH(1 + 2.0i, +, 3 - 5.0i, 4 - 3.0i);
    BOTH(1, -, 3 - 5.0if, -2 + 5.0i);
    BOTH(1 + 2.0i, *, 3 + 4.0i, -5 + 10.0i);
    BOTH(1 + 2.0if, *, 3 + 4.0if, -5 + 10.0i);
    BOTH(-5 + 10.0i, /, 1 + 2.0i, 3 + 4.0i);
    BOTH(10.0f, /, 2 + 1.0if, 4 - 2.0i);
    BOTH(1 + 2i, *, 3 + 4i, -5 + 10i);
    BOTH(8 + 6i, /, 2i, 3 - 4i);
    BOTH(7 + 9i, /, 2, 3 + 4i);
    BOTH(1.0i, !=, 0, 1);
    BOTH(1.0i, &&, 2, 1);
    BOTH(0.0i, ||, 0, 0);
    twice z = LATE(3 + 4.0i);
    CHECK(-z == -3 - 4.0i && ~z == 3 - 4.0i && +z == z && !z == 0 && (z ?: 1) == z);
    CHECK((_Bool)LATE(1.0i) && (int)z == 3 && (single)z == z && (_Complex char)z == z);
    CHECK(z++ == 3 + 4.0i && --z == 3 + 4.0i && (z *= z) == -7 + 24.0i);
    __real__ z = 1, __imag__ z += 1, *&__imag__ z *= 2;
    CHECK(z == 1 + 50.0i && ((double *)&z)[1] == 50 && __real__ 5 == 5 && __imag__ calls == 0);
    double real = 2;
    CHECK((real *= 3 + 1.0i) == 6 && (packed.bits += z) == 4 && (packed.z *= 1.0if) == 1 + 2.0i);
    z = Z(__imag__ z, __real__ z);
    CHECK(z == 50 + 1.0i);
}

static void infinities(void) {
    twice z = LATE(Z(INF, 1)) * 2;
    CHECK(__real__ z == INF && __imag__ z == 2);
    CHECK(__builtin_signbit(__imag__(LATE(Z(1, -0.0)) + 1)));
    CHECK(__builtin_isinf(__real__(LATE(Z(INF, __builtin_nan(""))) * LATE(Z(1, 1)))));
    CHECK(LATE(Z(1, 1)) / LATE(Z(INF, INF)) == 0 && LATE(Z(1, 1)) / LATE(Z(0, 0)) == Z(INF, INF));
    CHECK(LATE(Z(1e308, 1e308)) / LATE(Z(1e308, 1e308)) == 1);
}

int main(void) {
    CHECK(derived == 2.5 + 1.5i && table[0] == 1 && !table[1] && table[2] == -3.0i && part == -2);
    operators();
    infinities();
    CHECK(counted(1.0i) * counted(1.0i) == -1 && __imag__ counted(2.0i) == 2 && calls == 3);
    int index = 0;
    table[index++] += 1.0i;
    CHECK(index == 1 && table[0] == 1 + 1.0i && (index ? table[0] : 2) == 1 + 1.0i);
    CHECK(narrow(1, 2.0i, 3, 4 + 5i) == 8 + 7.0i && old_style(2.0if) == 2.0i);
    CHECK(sum(2, 1.0if, 2 + 0.0i, 3.0if, 4.0i) == 2 + 8.0i);
}
