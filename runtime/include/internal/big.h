/* Natural numbers large enough for exact conversions between doubles and decimal text. Since
   10 = 2 * 5, both directions only ever scale by powers of 2 and of 5. */
#pragma once
#include <internal/bits.h>

/* A double, or a point halfway between two, has at most this many significant digits. */
enum { MAX_DIGITS = 768 };

struct big {
    int length;    /* The top word in use is not zero. */
    u32 words[88]; /* Least significant first. 5^1100 * 2^66 fits, and so does 10^769. */
};

/* x = x * factor + addend */
void __big_multiply_add(struct big *x, u32 factor, u32 addend);

/* x = x / divisor. Returns the remainder. */
u32 __big_divide(struct big *x, u32 divisor);

/* x = floor(x * 2^twos * 5^fives). Returns whether a fraction was lost. */
int __big_scale(struct big *x, int twos, int fives);

/* The value must need more than one word. */
INLINE void big_set_large(struct big *x, u64 value) {
    x->length = 2;
    x->words[0] = low(value);
    x->words[1] = high(value);
}

INLINE int big_bits(const struct big *x) {
    return x->length ? 32 * x->length - __builtin_clz(x->words[x->length - 1]) : 0;
}
