/* Helpers that other compilers call. cpu0cc expands these operators in place. */
#include <internal/bits.h>

u64 __muldi3(u64 a, u64 b) { return a * b; }
u64 __negdi2(u64 a) { return -a; }
u64 __ashldi3(u64 a, int count) { return a << count; }
u64 __lshrdi3(u64 a, int count) { return a >> count; }
i64 __ashrdi3(i64 a, int count) { return a >> count; }
int __cmpdi2(i64 a, i64 b) { return (a >= b) + (a > b); }
int __ucmpdi2(u64 a, u64 b) { return (a >= b) + (a > b); }
