/* C11 6.8: selections, loops and jumps. */
#include "check.h"

static int classify(long long value) {
    int result = 0;
    switch (value) {
        result = 100;
    case -1: result += 1;
    default: result += 2;
    case 1LL << 32: result += 4; break;
    case 0:
        switch ((unsigned char)(value - 1)) {
        case 255: result = 8; break;
        case -1: result = 9;
        }
        result++;
    }
    return result;
}

/* Tom Duff's device: the cases jump into a loop. */
static int unrolled(int count) {
    int done = 0, rounds = (count + 3) / 4;
    switch (count % 4) {
    case 0: do { done++;
    case 3:      done++;
    case 2:      done++;
    case 1:      done++;
            } while (--rounds);
    }
    return done;
}

static int enters_dead_code(int where) {
    int steps = 0;
    if (where) goto inside;
    if (0) {
        while (steps < 5) {
            steps += 2;
        inside:
            steps++;
        }
    }
    return steps;
}

int main(void) {
    CHECK(classify(-1) == 7 && classify(5) == 6 && classify(1LL << 32) == 4 && classify(0) == 9);
    CHECK(unrolled(1) == 1 && unrolled(8) == 8 && unrolled(11) == 11);
    CHECK(enters_dead_code(0) == 0 && enters_dead_code(1) == 7);

    int total = 0, i = 0;
    for (int j = 0, k = 9; j < k; j++, k--) {
        switch (j) { case 1: continue; case 2: break; }
        total += j;
    }
    do { if (i == 1) continue; total += 10; } while (++i < 3);
    while (1) if (i++ > 4) break; else total += 100;
    for (;;) break;
    switch (i) {}
    CHECK(total == 229);
}
