/* A lagged Fibonacci generator, x[n] = x[n - 31] + x[n - 3], started from Park and Miller's. It
   needs no multiplication, and gives the numbers that a program gets on Linux. */
#include <internal/bits.h>
#include <stdlib.h>

enum { LONG_LAG = 31, SHORT_LAG = 3, HISTORY = 32, WARM_UP = 310 };

static u32 history[HISTORY];
static unsigned count;
static int seeded;

static u32 step(void) {
    u32 x = history[(count - LONG_LAG) % HISTORY] + history[(count - SHORT_LAG) % HISTORY];
    return history[count++ % HISTORY] = x;
}

/* 16807 * x modulo 2^31 - 1, by Schrage's method, which does not overflow. */
static int park_miller(int x) {
    x = 16807 * (x % 127773) - 2836 * (x / 127773);
    return x < 0 ? x + 0x7fffffff : x;
}

void srand(unsigned seed) {
    history[0] = seed ? seed : 1;
    for (count = 1; count < LONG_LAG; count++)
        history[count] = park_miller(history[count - 1]);
    for (; count < LONG_LAG + SHORT_LAG; count++)
        history[count % HISTORY] = history[count - LONG_LAG];
    for (int i = 0; i < WARM_UP; i++)
        step();
    seeded = 1;
}

int rand(void) {
    if (UNLIKELY(!seeded))
        srand(1);
    return step() >> 1;
}

void srandom(unsigned seed) { srand(seed); }
long random(void) { return rand(); }

/* Three steps of the generator that C11 7.22.2.2 gives as an example, for 11, 10 and 10 bits. */
int rand_r(unsigned *seed) {
    unsigned result = 0;
    for (int i = 0; i < 3; i++) {
        *seed = *seed * 1103515245 + 12345;
        result = result << 10 | (*seed >> 16) % (i ? 1024 : 2048);
    }
    return result;
}
