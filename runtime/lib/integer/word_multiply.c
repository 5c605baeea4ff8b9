/* Products of words. Under -mno-mul these stand in for the instructions, even with -nostdlib. */
#include <internal/bits.h>

#ifdef __CPU0_NO_MUL__

/* Long multiplication in base 2, with a round for each bit of the smaller factor. Where only the
   low word is used, the optimiser drops the work on the high one. */
INLINE u64 multiply(u32 a, u32 b) {
    u64 sum = 0, addend = a < b ? b : a;
    for (u32 bits = a < b ? a : b; bits; bits >>= 1, addend <<= 1)
        if (bits & 1)
            sum += addend;
    return sum;
}

#else

INLINE u64 multiply(u32 a, u32 b) { return product(a, b); }

#endif

u32 __mulsi3(u32 a, u32 b) { return multiply(a, b); }
u64 __umulsidi3(u32 a, u32 b) { return multiply(a, b); }
