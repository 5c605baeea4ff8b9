/* Conversions of IEEE 754's 16-bit floats, which LLVM's notation has: a sign, 5 bits of exponent
   and 10 of fraction. */
#include <internal/double.h>

#define REBIAS (1023 - 15)
#define DROPPED (52 - 10)

double __extendhfdf2(u32 half) {
    u32 exponent = half >> 10 & 31, fraction = half & 1023;
    u64 bits = (u64)(exponent == 31 ? 2047 : exponent + REBIAS) << 52 | (u64)fraction << DROPPED;
    if (exponent == 0)
        bits = double_bits(fraction * 0x1p-24);
    return as_double((u64)(half >> 15) << 63 | bits);
}

u32 __truncdfhf2(double value) {
    u32 sign = double_sign(double_bits(value)) >> 16;
    u64 bits = double_magnitude(double_bits(value));
    if (bits > DOUBLE_INFINITY)
        return sign | 0x7e00 | (bits >> DROPPED & 1023);
    if (bits >= double_bits(65520))
        return sign | 0x7c00;
    /* The last digit of this sum is worth that of a subnormal half, so the addition rounds. */
    if (bits < double_bits(0x1p-14))
        return sign | (u32)double_bits(as_double(bits) + 0x1p28);
    bits += (1ULL << (DROPPED - 1)) - 1 + (bits >> DROPPED & 1);
    return sign | ((bits >> DROPPED) - (REBIAS << 10));
}
