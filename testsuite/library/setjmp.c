// C11 7.13: a jump restores the registers of the callers, and setjmp() never returns 0 twice.
#include "check.h"
#include <setjmp.h>

static jmp_buf outer;

static int descend(jmp_buf target, int depth, int value) {
    if (depth == 0)
        longjmp(target, value);
    volatile char frame[40];
    frame[depth] = 1;
    return descend(target, depth - 1, value) * depth + frame[depth];
}

static int __attribute__((noinline)) caught(int value) {
    jmp_buf target;
    switch (setjmp(target)) {
    case 0: return descend(target, 20, value);
    case 1: return 100;
    case -5: return 200;
    default: longjmp(outer, 9);
    }
}

int main(int argc, char **argv) {
    int unchanged = argc * 3 + 1, sum = 0;
    for (int i = 0; i < 6; i++)
        sum += caught(i % 2 ? -5 : 0) + i;
    CHECK(sum == 915);

    volatile int rounds = 0;
    if (setjmp(outer) == 9)
        CHECK(rounds > 0);
    if (++rounds < 4)
        caught(7);
    CHECK(rounds == 4 && unchanged == argc * 3 + 1 && argv[argc] == NULL);
}
