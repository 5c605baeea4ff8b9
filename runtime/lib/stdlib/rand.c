/* The top bits of a 64-bit linear congruential generator, with the multiplier of Knuth's MMIX. */
#include <stdlib.h>

static unsigned long long state = 1;

void srand(unsigned seed) { state = seed; }

int rand(void) {
    state = state * 6364136223846793005ULL + 1442695040888963407ULL;
    return state >> 33;
}
