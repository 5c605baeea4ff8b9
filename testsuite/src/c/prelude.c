#include <stdarg.h>
#ifndef __cpu0cc__ /* The other compilers are older than C23. */
#define auto __auto_type
#define constexpr const
#define thread_local
#define typeof_unqual(type) __typeof__((type)0)
#endif
typedef signed char i8; typedef short i16; typedef int i32; typedef long long i64;
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long long u64;
union bytes { u64 of64[1]; i32 of32[2]; u16 of16[4]; i8 of8[8]; };
int putchar(int);
void *calloc(unsigned, unsigned), free(void *);
static void *volatile heap;
static volatile u32 zero;
static u32 checksum;
static thread_local int calls = 12;
static void mix(u64 value) { checksum = (checksum << 5 | checksum >> 27) + (u32)value + (u32)(value >> 32) * 3; }
static void mix_float(double value) { union { double value; u64 bits; } both = { value }; mix(both.bits); }
static __attribute__((noinline)) void mix_heap(void) { for (int k = 0; k < 8; k++) mix(((u8 *)heap)[k]); }
static double tame(double value) { return value > -1e9 && value < 1e9 ? value : 1.5; }
static void show(void) { for (u32 rest = checksum; rest; rest >>= 4) putchar('a' + (rest & 15)); putchar('\n'); }
