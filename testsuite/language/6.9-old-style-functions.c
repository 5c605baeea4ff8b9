/* C11 6.9.1 and the habits of C89: definitions without prototypes, and implicit declarations. */
// flags: -w
#include "check.h"

static total;
double mix();

static add(a, b) { return a + b; }

int narrow(char);
int narrow(c) char c; { return c; }

main() {
    register i = 2;
    total = add(i, 3);
    CHECK(total == 5 && narrow(257) == 1);
    CHECK(mix((char)1, 0.5f, "ab", 300) == 1.5 + 'b' + 44);
    CHECK(undeclared(6) == 7 && sqrt(LATE(16)) == 4);
    return 0;
}

double mix(small, real, text, byte) float real; char *text; unsigned char byte; short small; {
    return small + real + text[1] + byte;
}

undeclared(value) { return value + 1; }
