/* Aliases, constructors and destructors, and the addresses of a call. It is plain GNU C, so gcc and
   clang for MIPS can judge it. */
#include "check.h"

int total = 1;
extern int other_total __attribute__((alias("total")));
extern int weak_total __attribute__((weak, alias("other_total")));
extern const int view_of_total __attribute__((alias("total")));
static short unseen[3];
extern short seen[3] __attribute__((alias("unseen")));

static int sum(int a, int b, int c) { return a + 10 * b + 100 * c; }
int public_sum(int, int, int) __attribute__((alias("sum")));
static int private_sum(int, int, int) __attribute__((alias("sum")));
__attribute__((weak)) int replaceable(void) { return 5; }
int firm(void) __attribute__((alias("replaceable")));
int twice(int n) { return 2 * n; }
#pragma weak doubled = twice
int doubled(int);

static char order[8];
static void note(char letter) { order[strlen(order)] = letter; }
__attribute__((constructor)) static void third(void) { note('c'); }
__attribute__((constructor(1000))) static void second(void) { note('b'); }
__attribute__((constructor)) static void fourth(void) { note('d'); }
__attribute__((constructor(200))) void first(void) { note('a'); }
__attribute__((destructor(200))) static void last(void) { puts(order); }
__attribute__((destructor(1000))) static void sixth(void) { note('f'); }
__attribute__((destructor)) static void fifth(void) { note('e'); }

__attribute__((noinline)) static void *caller(void) { return __builtin_return_address(0); }
__attribute__((noinline)) static void *after_a_call(int n) {
    if (n)
        note(0);
    return __builtin_extract_return_addr(__builtin_return_address(0));
}
static void *(*volatile unknown)(int) = after_a_call;
__attribute__((noinline)) static int is_deeper(char *outer) {
    return (unsigned long)__builtin_frame_address(0) < (unsigned long)outer;
}

int main(void) {
    for (int i = 0; i < LATE(3); i++)
        total += other_total + weak_total;
    CHECK(total == 27 && *(volatile const int *)&view_of_total == 27);
    seen[1] = 4;
    CHECK(unseen[1] == 4 && LATE(&seen[0]) == unseen);
    CHECK(sum(1, 2, 3) == 321 && public_sum(3, 2, 1) == 123 && private_sum(4, 5, 6) == 654);
    CHECK(firm() == 5 && replaceable() == 5 && doubled(21) == 42 && LATE(&doubled) == twice);
    CHECK(strcmp(order, "abcd") == 0);

    void *places[2];
    for (int i = 0; i < LATE(2); i++)
        places[i] = unknown(i);
    CHECK(places[0] == places[1] && places[0] != 0 && caller() != 0);
    CHECK(is_deeper(__builtin_frame_address(0)));
    return 0;
}
