/* The program and a handler change the same atomic objects. No update may be lost, and no value torn. */
#include <cpu0/devices.h>
#include <stdatomic.h>

struct triple { int a, b, c; };
static atomic_int ticks, added, swapped, is_ready;
static atomic_llong halves;
static _Atomic float real;
static _Atomic struct triple triple;
static int message, is_torn;

static void add(void) { added++; }
static void add_real(void) { real += 1; }

static void add_halves(void) {
    __atomic_fetch_add(&halves, 0x100000001, __ATOMIC_RELAXED);
    long long both = halves;
    if ((int)both != both >> 32)
        is_torn = 1;
}

static void swap(void) {
    for (int seen = swapped; !atomic_compare_exchange_weak(&swapped, &seen, seen + 1);) {
    }
}

static void swap_triple(void) {
    struct triple old = triple;
    if (old.a != old.c)
        is_torn = 1;
    while (!atomic_compare_exchange_weak(&triple, &old, (struct triple){old.a + 1, 0, old.c + 1})) {
    }
}

enum { STEPS = 5, ROUNDS = 300 };
static void (*const steps[STEPS])(void) = {add, add_real, add_halves, swap, swap_triple};

__attribute__((interrupt)) void __cpu0_interrupt(void) {
    for (int step = 0; step < STEPS; step++)
        steps[step]();
    if (status_word() & SW_INTERRUPTS_ON)
        is_torn = 1;
    message = 42;
    is_ready = 1;
    /* The delay varies, so that each instruction has its turn to be interrupted. */
    TIMER_PERIOD = 500 + ++ticks % 97;
}

int main(void) {
    TIMER_PERIOD = 100;
    TIMER_CONTROL = 1;
    interrupts_on();
    message = 0;
    while (!is_ready) {
    }
    if (message != 42)
        return 1;
    for (int step = 0; step < STEPS; step++)
        for (int round = 0; round < ROUNDS; round++)
            steps[step]();
    interrupts_off();
    int total = ROUNDS + ticks;
    struct triple last = triple;
    return ticks < 100 || is_torn || added != total || swapped != total || real != total ||
           (int)halves != total || last.a != total;
}
