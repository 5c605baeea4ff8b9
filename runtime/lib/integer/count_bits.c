/* Counting and reordering bits. */
#include <internal/bits.h>

int __clzsi2(u32 x) { return __builtin_clz(x); }
int __clzdi2(u64 x) { return leading_zeros64(x); }
int __ctzsi2(u32 x) { return trailing_zeros(x); }
int __ctzdi2(u64 x) { return low(x) ? trailing_zeros(low(x)) : 32 + trailing_zeros(high(x)); }
int __ffssi2(u32 x) { return x ? trailing_zeros(x) + 1 : 0; }
int __ffsdi2(u64 x) { return x ? __ctzdi2(x) + 1 : 0; }

/* Adds neighbouring fields in parallel: of 1 bit, then of 2, 4, 8 and 16. */
int __popcountsi2(u32 x) {
    x -= x >> 1 & 0x55555555;
    x = (x & 0x33333333) + (x >> 2 & 0x33333333);
    x = (x + (x >> 4)) & 0x0f0f0f0f;
    x += x >> 8;
    return (x + (x >> 16)) & 63;
}

int __popcountdi2(u64 x) { return __popcountsi2(high(x)) + __popcountsi2(low(x)); }
int __paritysi2(u32 x) { return __popcountsi2(x) & 1; }
int __paritydi2(u64 x) { return __paritysi2(high(x) ^ low(x)); }

u32 __bswapsi2(u32 x) { return x << 24 | (x & 0xff00) << 8 | (x >> 8 & 0xff00) | x >> 24; }
u64 __bswapdi2(u64 x) { return join(__bswapsi2(low(x)), __bswapsi2(high(x))); }
