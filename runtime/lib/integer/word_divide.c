/* Quotients of words. Under -mno-div these stand in for the instructions, even with -nostdlib. */
#include <internal/bits.h>

#ifdef __CPU0_NO_DIV__

/* Weak, since a program with its own start-up code has its own way to end. */
extern void __cpu0_halt(int status) __attribute__((__weak__));

enum { STATUS_OF_SIGFPE = 136 };

/* The simulator stops at this name, as it would at a `div`. Only a real core gets further.
   `extern` keeps it out of the library's index: only this file calls it. */
extern __attribute__((noinline)) void __cpu0_divide_by_zero(void) {
    if (__cpu0_halt)
        __cpu0_halt(STATUS_OF_SIGFPE);
}

/* Long division in base 2, with a round for each bit of the quotient. The remainder is the high
   word of the result. */
INLINE u64 divide(u32 rest, u32 divisor) {
    if (UNLIKELY(divisor == 0)) {
        __cpu0_divide_by_zero();
        return 0;
    }
    u32 bit = 1, quotient = 0;
    for (; divisor <= rest >> 1; bit <<= 1)
        divisor <<= 1;
    for (; bit; bit >>= 1, divisor >>= 1)
        if (rest >= divisor) {
            rest -= divisor;
            quotient |= bit;
        }
    return join(rest, quotient);
}

INLINE u32 negated_if(int condition, u32 x) { return condition ? -x : x; }
INLINE u32 magnitude(int x) { return negated_if(x < 0, x); }

u32 __udivsi3(u32 a, u32 b) { return low(divide(a, b)); }
u32 __umodsi3(u32 a, u32 b) { return high(divide(a, b)); }
int __divsi3(int a, int b) { return negated_if((a ^ b) < 0, magnitude(a) / magnitude(b)); }
int __modsi3(int a, int b) { return negated_if(a < 0, magnitude(a) % magnitude(b)); }

#else

u32 __udivsi3(u32 a, u32 b) { return a / b; }
u32 __umodsi3(u32 a, u32 b) { return a % b; }
int __divsi3(int a, int b) { return a / b; }
int __modsi3(int a, int b) { return a % b; }

#endif
