/* Unsigned division of the integers past 64 bits that LLVM's notation has. Each number is `count`
   words, the least significant first. */
#include <internal/bits.h>

/* Returns the bit that falls off the top. */
static u32 shift_in(u32 *number, u32 bit, int count) {
    for (int i = 0; i < count; i++) {
        u32 word = number[i];
        number[i] = word << 1 | bit;
        bit = word >> 31;
    }
    return bit;
}

/* Subtracts if that leaves no debt, and says whether it did. */
static int try_to_subtract(u32 *number, const u32 *other, int count) {
    int top = count - 1;
    while (top > 0 && number[top] == other[top])
        top--;
    if (number[top] < other[top])
        return 0;
    i64 carry = 0;
    for (int i = 0; i < count; i++, carry >>= 32)
        number[i] = carry += (i64)number[i] - other[i];
    return 1;
}

/* Three numbers lie in a row: the dividend, which becomes the quotient; the divisor; and room for
   the remainder. */
void __divide_words(u32 *number, int count) {
    u32 *divisor = number + count, *remainder = divisor + count, upper_words = 0;
    for (int i = 0; i < count; i++) {
        remainder[i] = 0;
        upper_words |= i ? divisor[i] : 0;
    }
    if (upper_words) {
        for (int bits = 32 * count; bits > 0; bits--) {
            shift_in(remainder, shift_in(number, 0, count), count);
            number[0] |= try_to_subtract(remainder, divisor, count);
        }
        return;
    }
    /* Short division, which also faults on a zero as any other does. */
    while (count--) {
        u64 pair = (u64)*remainder << 32 | number[count];
        number[count] = pair / *divisor;
        *remainder = (u32)pair - number[count] * *divisor;
    }
}
