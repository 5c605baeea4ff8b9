/* The files beside this one were made from it by the release that names the folder. */
#include <stdio.h>

struct point { short x; long long y; unsigned flag : 3; };
static const char *const names[] = { "zero", "one", "two", "three", "four" };
struct point origin = { -2, 1LL << 40, 5 };
int count = 3;
double scale = 1.5;
extern int absent(void) __attribute__((weak));

static int pick(int n) {
    switch (n) {
    case 0: return origin.x;
    case 1: return origin.flag;
    case 2: return origin.y >> 38;
    case 3: return scale * 4;
    default: return absent ? absent() : 9;
    }
}

int main(void) {
    for (int i = 0; i <= count; i++) printf("%s=%d ", names[i], pick(i));
    return 7;
}
