/* GNU's attributes, `#pragma pack` and symbol names. */
#include "check.h"
#include <stddef.h>

struct __attribute__((packed)) packet { char tag; int value; short list[2]; struct { long long wide; } inner; };
struct partly { char tag; int value __attribute__((packed)); } __attribute__((aligned(8)));
#pragma pack(push, 2)
struct limited { char tag; double value; };
struct __attribute__((packed)) overruled { int bits : 3; };
#pragma pack(pop)
STATIC(sizeof(struct overruled) == 2);
enum __attribute__((packed)) small { most = 255 };
typedef int __attribute__((aligned(1), may_alias)) loose_int;
typedef unsigned __attribute__((mode(HI))) half;
STATIC(sizeof(struct packet) == 17 && sizeof(struct partly) == 8 && offsetof(struct partly, value) == 1);
STATIC(sizeof(struct limited) == 10 && sizeof(enum small) == 1 && _Alignof(loose_int) == 1 && sizeof(half) == 2);

extern int absent(void) __attribute__((weak));
__attribute__((weak)) int replaceable = 4;
int placed __attribute__((section(".data.placed"), aligned(32))) = 5;
int original = 6;
extern int renamed __asm__("original");

static inline __attribute__((always_inline)) int inlined(int value) { return value + 1; }
static __attribute__((noinline, const)) struct limited separate(struct limited value) { value.tag++; return value; }

static __attribute__((noinline)) int pun(float *real, loose_int *bits) {
    *bits = 0;
    *real = 1;
    return *bits;
}

static int order;
static void record(int *digit) { order = order * 10 + *digit; }
static int cleans_up(void) {
    int first __attribute__((cleanup(record))) = 1;
    for (int i = 2;; i++) {
        int inner __attribute__((cleanup(record))) = i;
        if (i == 3) break;
    }
    return order;
}

int main(void) {
    struct packet packets[2] = {{1, 2, {3, 4}, {5}}}, *packet = &packets[LATE(1)];
    *packet = packets[0];
    packet->value += 0x1020304;
    packet->list[LATE(1)]++;
    packet->inner.wide <<= 32;
    CHECK(packet->value == 0x1020306 && packet->list[1] == 5 && packet->inner.wide == 5LL << 32);
    CHECK(*(loose_int *)LATE((char *)packet + 1) == 0x1020306);
    float real;
    CHECK(pun(&real, (loose_int *)&real) == 0x3f800000);
    CHECK(!absent && replaceable == 4 && placed == 5 && LATE((unsigned)&placed) % 32 == 0 && renamed == 6);
    CHECK(inlined(1) == 2 && separate((struct limited){1}).tag == 2);
    CHECK(cleans_up() == 23 && order == 231);
}
