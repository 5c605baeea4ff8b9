// C11 7.24: memcpy(), memmove() and memset() at every alignment and overlap.
#include "check.h"

enum { SIZE = 96 };

static _Alignas(4) unsigned char area[SIZE], other[SIZE];

/* Called through pointers, so that the compiler cannot put its own code in their place. */
static void *(*volatile copy)(void *, const void *, size_t) = memcpy;
static void *(*volatile move)(void *, const void *, size_t) = memmove;
static void *(*volatile fill)(void *, int, size_t) = memset;

/* Checks that area[to + i] is first + step * i and that no other byte changed, and restores it. */
static void check_area(int to, int size, int first, int step) {
    for (int i = 0; i < SIZE; i++) {
        CHECK(area[i] == (i >= to && i < to + size ? first + (step ? i - to : 0) : i));
        area[i] = i;
    }
}

int main(void) {
    for (int i = 0; i < SIZE; i++)
        area[i] = i, other[i] = 128 + i;
    for (int size = 0; size < 80; size += size < 20 ? 1 : 11)
        for (int to = 4; to < 8; to++) {
            CHECK(fill(area + to, 0x1fe, size) == area + to);
            check_area(to, size, 0xfe, 0);
            for (int from = 0; from < 4; from++) {
                CHECK(copy(area + to, other + from, size) == area + to);
                check_area(to, size, 128 + from, 1);
            }
            for (int from = to - 4; from <= to + 4; from++) {
                CHECK(move(area + to, area + from, size) == area + to);
                check_area(to, size, from, 1);
            }
        }
    CHECK(memcmp(area, other, 0) == 0 && memcmp(area, other, 1) < 0 &&
          memcmp("a\0c", "a\0b", 3) > 0);
    CHECK(memchr(other, -127, 2) == other + 1 && !memchr(area, 5, 5) && memchr(area, 0, 1) == area);
}
