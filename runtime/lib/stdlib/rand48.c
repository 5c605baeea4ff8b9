/* POSIX's 48-bit linear congruential generator. */
#include <internal/double.h>
#include <stdlib.h>

static u64 state;

INLINE u64 successor(u64 x) { return (x * 0x5deece66d + 11) & 0xffffffffffff; }
static u64 step(void) { return state = successor(state); }

/* The same for a state of the caller's, whose low part comes first. */
static u64 step_own(unsigned short parts[3]) {
    u64 x = successor(join(parts[2], (u32)parts[1] << 16 | parts[0]));
    parts[0] = x, parts[1] = x >> 16, parts[2] = x >> 32;
    return x;
}

void srand48(long seed) { state = (u64)(u32)seed << 16 | 0x330e; }
long lrand48(void) { return step() >> 17; }
double drand48(void) { return __round_to_double(0, step(), -48); }
long mrand48(void) { return step() >> 16; }
long nrand48(unsigned short parts[3]) { return step_own(parts) >> 17; }
long jrand48(unsigned short parts[3]) { return step_own(parts) >> 16; }
double erand48(unsigned short parts[3]) { return __round_to_double(0, step_own(parts), -48); }
