/* Square roots, by the long method: if s is the root of a number's leading part and leaves the
   remainder r, the next digit is r / 2s, or one less. Each digit here doubles the root's length. */
#include <internal/divide.h>
#include <internal/wide.h>
#include <math.h>

/* floor(sqrt(x)), for x >= 2^30. */
INLINE u32 root_of_word(u32 x) {
    /* A tangent is within 7%, and two steps of Newton's method then leave it at most 1 too large.
     */
    u32 root = x >> 31 ? (x >> 17) + 0x8000 : (x >> 16) + 0x4000;
    root = (root + x / root) / 2;
    root = (root + x / root) / 2;
    return root - (root > 0xffff || root * root > x);
}

/* floor(sqrt(x) * 2^31), or one more, for x >= 2^62. */
static u64 estimate_root(u64 x) {
    u32 root = root_of_word(high(x));
    u32 digit = ((high(x) - root * root) << 15 | low(x) >> 17) / root;
    root = root << 16 | (digit > 0xffff ? 0xffff : digit);
    i64 rest = x - product(root, root);
    if (rest < 0) {
        root--;
        rest += 2 * (u64)root + 1;
    }
    u32 unused;
    return ((u64)root << 31) + divide_narrow(rest >> 2, (u32)rest << 30, root, &unused);
}

wide __wide_sqrt(wide x) {
    if (x.significand == 0)
        return x;
    return __wide(0, estimate_root(x.significand >> (~x.exponent & 1)), (x.exponent >> 1) - 62);
}

/* Correctly rounded, as IEEE 754 demands. */
double sqrt(double x) {
    u64 bits = double_bits(x);
    if (double_is_nan(bits))
        return quiet(x);
    if (double_is_zero(bits) || bits == DOUBLE_INFINITY)
        return x;
    if (double_sign(bits))
        return domain_error();

    int exponent;
    u64 square = double_unpack(bits, &exponent) << 10;
    exponent -= DOUBLE_BIAS;
    square <<= exponent & 1;
    /* 54 bits of the root. Its square is so near that the low words decide which is larger. */
    u64 root = estimate_root(square) >> 9;
    i64 rest = (square << 44) - root * root;
    root -= rest < 0;
    return as_double(double_pack(0, (exponent >> 1) + DOUBLE_BIAS, root << 9 | (rest != 0)));
}

float sqrtf(float x) { return sqrt(x); }
long double sqrtl(long double x) { return sqrt(x); }
