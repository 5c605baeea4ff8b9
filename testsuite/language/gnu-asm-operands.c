/* The constraints and modifiers of the book's chapter 11, `asm goto`, naked functions, and the
   built-in functions of its chapter 9. */
#include "check.h"

/* What an instruction makes of 10 and an operand. */
#define WITH(text, constraint, operand) \
    ({ int out; __asm__(text : "=r"(out) : "r"(10), constraint(operand)); out; })

static void constraints(void) {
    CHECK(WITH("addu %0, %1, %z2", "rJ", 0) == 10 && WITH("addu %0, %1, %z2", "rJ", 7) == 17);
    CHECK(WITH("addu %0, %1, %2", "dI", 100000) == 100010);
    CHECK(WITH("ori %0, $zero, %x2", "i", -2) == 65534 && WITH("addiu %0, %1, %X2", "I", -3) == 7);
    CHECK(WITH("addiu %0, %1, %m2", "O", 10) == 19 && WITH("addiu %0, %1, %n2", "K", 4) == 6);
    CHECK(WITH("addiu %0, %1, %d2", "P", 1) == 11 && WITH("addiu %0, %1, %c2", "n", 2) == 12);
    CHECK(WITH("lui %0, %2 >> 16", "L", 0x30000) == 0x30000 && WITH("li %0, %2", "N", -65531) == -65531);
    CHECK(WITH("ori %0, %1, %2", "L", 0x10000) == 10 && WITH("addiu %0, %1, %2", "N", -65531) == 15);
    CHECK(WITH("addu %0, %1, $t9", "c", 5) == 15 && WITH("mflo %0", "l", 6) == 6);
    CHECK(WITH("addiu %0, %1, 0xfffc", "J", 0) == 6 && WITH("la %0, 0x800000(%1)", "J", 0) == 0x80000a);
    struct pair { int first, second; } pair = {1, 2};
    CHECK(WITH("ld %0, %2", "R", pair) == 1 && WITH("ld %0, %D2", "m", pair) == 2);

    long long product;
    __asm__("mult %1, %2" : "=x"(product) : "r"(-100000), "y"(300000));
    CHECK(product == -30000000000);
    int high;
    __asm__("mfhi %0" : "=r"(high) : "x"(0x500000006));
    CHECK(high == 5);
}

static int cleanups;
static void count(int *unused) { cleanups++; }

static inline int classify(int n) {
    int next = n;
    __asm__ goto("addiu %0, %0, 1\n bltz %1, %l[negative]\n nop\n beqz %1, %l4\n nop"
                 : "+r"(next) : "r"(n) : : negative, zero);
    return next;
negative:
    return 100 * next;
zero:
    return 1000 + next;
}

static void jumps(void) {
    CHECK(classify(LATE(5)) == 6);
#if !defined __clang__ || __clang_major__ >= 16 /* Before that, no output reaches a label. */
    CHECK(classify(LATE(-3)) == -200 && classify(LATE(0)) == 1001);
#endif
    int rounds = 0;
again:
    rounds++;
    {
#ifndef __clang__ /* It refuses to jump out of such a scope. */
        int guard __attribute__((cleanup(count)));
#else
        count(0);
#endif
        __asm__ goto("bnez %0, %l1\n nop" : : "r"(rounds < 3) : : again);
    }
    CHECK(rounds == 3 && cleanups == 3);
}

__attribute__((naked)) static int difference(int a, int b, ...) {
#ifdef __CPU0_S32__
    __asm__("ld $4, 0($sp)\n ld $5, 4($sp)");
#endif
    __asm__("subu $2, $4, $5\n ret $lr\n nop");
}
__attribute__((naked)) static char *stack_pointer(void) { __asm__("move $2, $sp\n ret $lr\n nop"); }

static void *back;
static volatile int handled;
static void handler(void) {
    handled++;
    __builtin_eh_return(0, back);
}
#ifdef __clang__ /* It would inline this. */
__attribute__((noinline))
#endif
static void raise_if(int n) {
    back = __builtin_return_address(0);
    if (n)
        __builtin_eh_return(0, (void *)handler);
}
__attribute__((noinline)) static char *top(void) { return __builtin_dwarf_cfa(); }

int main(void) {
    constraints();
    jumps();
    CHECK(difference(9, 4) == 5 && top() == stack_pointer());
    raise_if(LATE(0));
    raise_if(LATE(1));
    CHECK(handled == 1);
#ifndef __clang__
    CHECK(__builtin_cpu0_gcd(84, -48) == 12);
#endif
    return 0;
}
