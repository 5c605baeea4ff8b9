/* Applies the operation that argv[1] names to each record on standard input. A record is three
   operands, and a result one value, each of 8 bytes with the most significant first. */
#include <math.h>
#include <stdio.h>
#include <string.h>

typedef unsigned long long bits;

static bits a, b, c;

static double d(bits x) { return *(double *)memcpy(&(double){0}, &x, 8); }
static float f(unsigned x) { return *(float *)memcpy(&(float){0}, &x, 4); }
static bits of_double(double x) { return *(bits *)memcpy(&(bits){0}, &x, 8); }
static bits of_float(float x) { return *(unsigned *)memcpy(&(unsigned){0}, &x, 4); }
static bits of_integer(bits x) { return x; }

#define RELATIONS(x, y)                                                                            \
    (x < y) | (x <= y) << 1 | (x == y) << 2 | (x != y) << 3 | (x >= y) << 4 | (x > y) << 5 |       \
        isunordered(x, y) << 6

#define UNARY(X, name) X(name, name(d(a))) X(name##f, name##f(f(a)))
#define BINARY(X, name) X(name, name(d(a), d(b))) X(name##f, name##f(f(a), f(b)))
#define OPERATOR(X, name, sign) X(name, d(a) sign d(b)) X(name##f, f(a) sign f(b))
#define CASTS(X, name, type)                                                                       \
    X(from_##name, (double)(type)a) X(from_##name##f, (float)(type)a)                              \
    X(to_##name, (type)d(a)) X(to_##name##f, (type)f(a))

#define OPERATIONS(X)                                                                              \
    OPERATOR(X, add, +) OPERATOR(X, subtract, -) OPERATOR(X, multiply, *) OPERATOR(X, divide, /)   \
    X(compare, RELATIONS(d(a), d(b))) X(comparef, RELATIONS(f(a), f(b)))                           \
    X(narrow, (float)d(a)) X(widen, (double)f(a))                                                  \
    CASTS(X, i32, int) CASTS(X, u32, unsigned) CASTS(X, i64, long long) CASTS(X, u64, bits)        \
    X(divide_u64, a / b) X(divide_i64, (long long)a / (long long)b)                                \
    X(modulo_u64, a % b) X(modulo_i64, (long long)a % (long long)b)                                \
    X(fma, fma(d(a), d(b), d(c))) X(fmaf, fmaf(f(a), f(b), f(c)))                                  \
    UNARY(X, sqrt) UNARY(X, floor) UNARY(X, ceil) UNARY(X, trunc) UNARY(X, round) UNARY(X, rint)   \
    UNARY(X, exp) UNARY(X, exp2) UNARY(X, expm1) UNARY(X, cbrt)                                    \
    UNARY(X, log) UNARY(X, log2) UNARY(X, log10) UNARY(X, log1p)                                   \
    UNARY(X, sin) UNARY(X, cos) UNARY(X, tan) UNARY(X, asin) UNARY(X, acos) UNARY(X, atan)         \
    UNARY(X, sinh) UNARY(X, cosh) UNARY(X, tanh) UNARY(X, asinh) UNARY(X, acosh) UNARY(X, atanh)   \
    UNARY(X, erf) UNARY(X, erfc) UNARY(X, tgamma) UNARY(X, lgamma)                                 \
    BINARY(X, fmod) BINARY(X, remainder) BINARY(X, pow) BINARY(X, hypot) BINARY(X, atan2)

#define DEFINE(name, value)                                                                        \
    static bits do_##name(void) {                                                                  \
        return _Generic(value, double: of_double, float: of_float, default: of_integer)(value);    \
    }
OPERATIONS(DEFINE)

static const struct operation {
    const char *name;
    bits (*apply)(void);
} operations[] = {
#define ROW(name, value) {#name, do_##name},
    OPERATIONS(ROW){NULL, NULL},
};

static bits decode(const unsigned char *bytes) {
    bits value = 0;
    for (int i = 0; i < 8; i++)
        value = value << 8 | bytes[i];
    return value;
}

int main(int argc, char **argv) {
    const struct operation *operation = operations;
    while (argc == 2 && operation->name && strcmp(operation->name, argv[1]) != 0)
        operation++;
    if (argc != 2 || !operation->name)
        return 2;
    for (unsigned char record[24]; fread(record, sizeof record, 1, stdin);) {
        a = decode(record), b = decode(record + 8), c = decode(record + 16);
        bits result = operation->apply();
        for (int i = 0; i < 8; i++, result <<= 8)
            putchar(result >> 56);
    }
}
