/* Under strict C89, the names that C99 adds to <math.h> are the program's. */
// flags: -std=c89
#include <math.h>

static int round(double x) { return floor(x + 0.5); }
static int isnan(int x) { return x; }

int main(void) { return isnan(round(1.6) != 2); }
