/* POSIX's 48-bit linear congruential generator. */
#include <internal/double.h>
#include <stdlib.h>

static u64 state;

static u64 step(void) { return state = (state * 0x5deece66d + 11) & 0xffffffffffff; }

void srand48(long seed) { state = (u64)(u32)seed << 16 | 0x330e; }
long lrand48(void) { return step() >> 17; }
double drand48(void) { return __round_to_double(0, step(), -48); }
