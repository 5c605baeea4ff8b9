/* C11 6.7.2.1: bit-fields, laid out by the System V rule. */
#include "check.h"

struct flags { unsigned a : 3; int b : 5; _Bool c : 1; unsigned : 0; unsigned d : 32; long long e : 40; };
struct tight { char before; int field : 12; char after; };
struct __attribute__((packed)) spread { unsigned a : 7; unsigned long long b : 61; int c : 30; };
STATIC(sizeof(struct flags) == 16 && sizeof(struct tight) == 4 && sizeof(struct spread) == 13);
STATIC(sizeof(struct { char a; int : 3; }) == 2 && sizeof(struct { short a : 9, b : 9; }) == 4);

static struct flags fixed = {9, -3, 2, 0xffffffff, -(1LL << 38)};
static struct spread packed = {0x55, 0x123456789abcdef, -2};
static union { struct { unsigned high : 4, low : 12; }; unsigned char bytes[2]; } order = {{0xa, 0x123}};

int main(void) {
    struct flags made = {LATE(9), -3, 2, 0xffffffff, -(1LL << 38)};
    for (struct flags *f = &fixed; f; f = f == &fixed ? &made : 0) {
        CHECK(f->a == 1 && f->b == -3 && f->c == 1 && f->d == 0xffffffff && f->e == -(1LL << 38));
        CHECK(f->a - 2 < 0 && f->d > 0 && (unsigned)f->a - 2 > 0);
        CHECK((f->a = 15) == 7 && (f->a = 7) - 8 < 0 && f->a++ == 7 && f->a == 0 && --f->a == 7);
        CHECK((f->b = 15) == 15 && ++f->b == -16 && (f->a /= -1) == 1 && f->c == 1);
    }
    CHECK(memcmp(order.bytes, BIG_ENDIAN_TARGET ? "\xa1\x23" : "\x3a\x12", 2) == 0);

    struct tight tight = {1, 2, 3};
    tight.field = -1;
    CHECK(tight.before == 1 && tight.field == -1 && tight.after == 3);
    CHECK(packed.a == 0x55 && packed.b == 0x123456789abcdef && packed.c == -2);
    packed.b = LATE(0x1edcba9876543210);
    CHECK(packed.a == 0x55 && packed.b == 0x1edcba9876543210 && packed.c == -2);
}
