// flags: -fgnu89-inline
/* <stdbit.h>, <stdckdint.h>, and what GNU C says of its types and of `inline`. */
#include <stdbit.h>
#include <stdckdint.h>

#include "check.h"

/* Each function against a loop over the bits. */
#define CHECK_BITS(T, value)                                                                       \
    do {                                                                                           \
        T x = (T)(value);                                                                          \
        unsigned width = 8 * sizeof x, ones = 0, top[2] = {0, 0}, bottom[2] = {0, 0};              \
        for (unsigned i = 1; i <= width; i++) {                                                    \
            int bit = x >> (i - 1) & 1;                                                            \
            ones += bit, top[bit] = width + 1 - i, bottom[bit] = bottom[bit] ?: i;                 \
        }                                                                                          \
        CHECK(stdc_count_ones(x) == ones && stdc_count_zeros(x) == width - ones);                  \
        CHECK(stdc_first_leading_zero(x) == top[0] && stdc_first_leading_one(x) == top[1]);        \
        CHECK(stdc_first_trailing_zero(x) == bottom[0]);                                           \
        CHECK(stdc_first_trailing_one(x) == bottom[1]);                                            \
        CHECK(stdc_leading_ones(x) == (top[0] ? top[0] - 1 : width));                              \
        CHECK(stdc_leading_zeros(x) == (top[1] ? top[1] - 1 : width));                             \
        CHECK(stdc_trailing_ones(x) == (bottom[0] ? bottom[0] - 1 : width));                       \
        CHECK(stdc_trailing_zeros(x) == (bottom[1] ? bottom[1] - 1 : width));                      \
        CHECK(stdc_has_single_bit(x) == (ones == 1));                                              \
        CHECK(stdc_bit_width(x) == (x ? width + 1 - top[1] : 0));                                  \
        T floor = x ? (T)1 << (width - top[1]) : 0;                                                \
        CHECK(stdc_bit_floor(x) == floor);                                                         \
        CHECK(stdc_bit_ceil(x) == (T)(!x ? 1 : ones == 1 ? x : floor << 1));                       \
        HAS_TYPE(stdc_bit_ceil(x), T);                                                             \
    } while (0)

STATIC((__STDC_ENDIAN_NATIVE__ == __STDC_ENDIAN_BIG__) == BIG_ENDIAN_TARGET);
HAS_TYPE((__INT_LEAST8_TYPE__)0, int_least8_t);
HAS_TYPE((__UINT_FAST16_TYPE__)0, uint_fast16_t);
HAS_TYPE(__UINT64_C(1), uint64_t);
STATIC(__INT_FAST16_MAX__ == INT_FAST16_MAX && __UINT_LEAST64_MAX__ == UINT64_MAX);
STATIC(__builtin_classify_type('a') == 1 && __builtin_classify_type("a") == 5);
STATIC(__builtin_classify_type(1.0f) == 8 && __builtin_classify_type((union { int x; }){0}) == 13);

/* Under GNU's older rule this is an external definition, so it has an address. */
inline int has_address(void) { return __GNUC_GNU_INLINE__; }

int main(void) {
    static const unsigned long long values[] = {0, 1, 6, 0x80, 0x1230f00fff, 1ull << 63, -2, -1};
    for (unsigned i = 0; i < COUNT(values); i++) {
        CHECK_BITS(unsigned char, values[i]);
        CHECK_BITS(unsigned long long, values[i]);
    }
    CHECK(stdc_leading_zeros_us(1) == 15 && stdc_bit_ceil_ui(5) == 8 && stdc_leading_ones(~0ul) == 32);
    signed char small;
    unsigned whole;
    CHECK(ckd_add(&small, 100, 28) && small == -128 && !ckd_mul(&small, -64, 2u));
    CHECK(ckd_sub(&whole, 1, LATE(2)) && whole == -1u && LATE(&has_address)() == 1);
}
