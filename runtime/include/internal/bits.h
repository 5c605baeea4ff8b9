/* Integer arithmetic in the pieces that the machine has: 32-bit words and a 32 x 32 multiplier. */
#pragma once

typedef unsigned int u32;
typedef unsigned long long u64;
typedef long long i64;

/* A word that may be used to read or write an object of any type. */
typedef u32 __attribute__((__may_alias__)) any_word;

#define INLINE static inline __attribute__((__always_inline__))
#define NOINLINE __attribute__((__noinline__))
#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

INLINE u32 high(u64 x) { return x >> 32; }
INLINE u32 low(u64 x) { return x; }
INLINE u64 join(u32 upper, u32 lower) { return (u64)upper << 32 | lower; }
INLINE u64 product(u32 a, u32 b) { return (u64)a * b; }

/* x must not be zero. */
INLINE int leading_zeros64(u64 x) {
    return high(x) ? __builtin_clz(high(x)) : 32 + __builtin_clz(low(x));
}

/* x must not be zero. */
INLINE int trailing_zeros(u32 x) { return 31 - __builtin_clz(x & -x); }

/* The upper half of a 128-bit product. The lower half goes to *lower. */
INLINE u64 full_product(u64 a, u64 b, u64 *lower) {
    u64 bottom = product(low(a), low(b));
    u64 left = product(high(a), low(b)) + high(bottom);
    u64 right = product(low(a), high(b)) + low(left);
    *lower = join(low(right), low(bottom));
    return product(high(a), high(b)) + high(left) + high(right);
}

/* x >> count, with the lowest bit set if any 1 was shifted out. That "sticky" bit is all that
   rounding needs to know of the rest. The count may be any size. */
INLINE u64 shift_right_sticky64(u64 x, unsigned count) {
    u32 upper = high(x), lower = low(x);
    if (LIKELY(count < 32)) {
        /* In two steps, since the count may be 0 and C does not shift by 32. */
        unsigned rest = 31 - count;
        return join(upper >> count,
                    upper << 1 << rest | lower >> count | (lower << 1 << rest != 0));
    }
    if (count < 64)
        return upper >> (count - 32) | ((upper << 1 << (63 - count) | lower) != 0);
    return x != 0;
}

/* A little less than 2^63 / (divisor + 1), for a divisor whose top bit is set: the relative error
   is below 2.1 * 2^-30. The divider gives 15 bits, and one step of Newton's method doubles them. */
INLINE u32 reciprocal(u32 divisor) {
    u32 estimate = 0xffffffff / ((divisor >> 16) + 1);
    u64 error = ((u64)1 << 48) - product(estimate, divisor) - estimate;
    return (estimate << 15) + low(product(estimate, error >> 2) >> 31);
}
