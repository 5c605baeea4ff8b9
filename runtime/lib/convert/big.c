#include <internal/big.h>
#include <internal/divide.h>

enum { FIVES_PER_WORD = 13 };

static void drop_leading_zeros(struct big *x) {
    while (x->length && !x->words[x->length - 1])
        x->length--;
}

void __big_multiply_add(struct big *x, u32 factor, u32 addend) {
    u32 carry = addend;
    for (int i = 0; i < x->length; i++) {
        u64 sum = product(x->words[i], factor) + carry;
        x->words[i] = low(sum);
        carry = high(sum);
    }
    if (carry)
        x->words[x->length++] = carry;
}

u32 __big_divide(struct big *x, u32 divisor) {
    u32 rest = 0;
    for (int i = x->length; i-- > 0;)
        x->words[i] = divide_narrow(rest, x->words[i], divisor, &rest);
    drop_leading_zeros(x);
    return rest;
}

static void shift_left(struct big *x, unsigned count) {
    int whole = count / 32;
    __big_multiply_add(x, 1U << count % 32, 0);
    if (!x->length)
        return;
    x->length += whole;
    for (int i = x->length; i-- > 0;)
        x->words[i] = i >= whole ? x->words[i - whole] : 0;
}

/* Returns whether any 1 was shifted out. */
static int shift_right(struct big *x, unsigned count) {
    int whole = count / 32, bits = count % 32, length = 0;
    u32 lost = 0;
    for (int i = 0; i <= whole && i < x->length; i++)
        lost |= i < whole ? x->words[i] : x->words[i] & ((1U << bits) - 1);
    for (int i = whole; i < x->length; i++) {
        u32 above = i + 1 < x->length ? x->words[i + 1] : 0;
        x->words[length++] = x->words[i] >> bits | above << 1 << (31 - bits);
    }
    x->length = length;
    drop_leading_zeros(x);
    return lost != 0;
}

/* 5^count, or the largest power that fits a word. */
static u32 power_of_five(int count) {
    u32 power = 1;
    for (int i = 0; i < count && i < FIVES_PER_WORD; i++)
        power *= 5;
    return power;
}

int __big_scale(struct big *x, int twos, int fives) {
    /* Multiply first. The divisions then compose: floor(floor(a / b) / c) = floor(a / (b * c)). */
    for (int left = fives; left > 0; left -= FIVES_PER_WORD)
        __big_multiply_add(x, power_of_five(left), 0);
    if (twos > 0)
        shift_left(x, twos);
    int lost = twos < 0 && shift_right(x, -twos);
    for (int left = -fives; left > 0; left -= FIVES_PER_WORD)
        lost |= __big_divide(x, power_of_five(left)) != 0;
    return lost;
}
