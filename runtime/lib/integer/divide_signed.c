/* Signed 64-bit division: the quotient rounds towards zero, and the remainder has the dividend's
   sign. The unsigned operators here become calls to the helpers of divide.c. */
#include <internal/bits.h>

INLINE u64 negated_if(int condition, u64 x) { return condition ? -x : x; }
INLINE u64 magnitude(i64 x) { return negated_if(x < 0, x); }

i64 __divdi3(i64 dividend, i64 divisor) {
    return negated_if((dividend ^ divisor) < 0, magnitude(dividend) / magnitude(divisor));
}

i64 __moddi3(i64 dividend, i64 divisor) {
    return negated_if(dividend < 0, magnitude(dividend) % magnitude(divisor));
}
