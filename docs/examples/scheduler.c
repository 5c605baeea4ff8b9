/* A pre-emptive round-robin scheduler. Each thread has a stack of its own. The timer's handler saves
 * the registers on it, as every handler does, and then moves to the next thread's stack: there it
 * returns from the interrupt that stopped that thread.
 *
 *     cpu0cc -O2 scheduler.c --run -Wsim,--check=all,--stats
 */
#include <cpu0/devices.h>
#include <stdio.h>

enum { THREADS = 4, TIME_SLICE = 2000, STACK_BYTES = 2048 };

/* What a call must preserve. All else is dead at a call, or the handler has saved it. */
struct context {
    unsigned s0, s1, fp;
    void *sp;
    void (*lr)(void);
};

/* Called by one thread, it returns in another. */
void switch_context(struct context *from, const struct context *to);
__asm__(".type switch_context, @function\n"
        "switch_context:\n"
        "    st $9, 0($4)\n    st $10, 4($4)\n    st $fp, 8($4)\n    st $sp, 12($4)\n    st $lr, 16($4)\n"
        "    ld $9, 0($5)\n    ld $10, 4($5)\n    ld $fp, 8($5)\n    ld $sp, 12($5)\n    ld $lr, 16($5)\n"
        "    ret $lr\n"
        "    move $t9, $lr\n" /* Under -fPIC a new thread's function expects its address here. */
        ".size switch_context, . - switch_context\n");

/* Thread 0 is main, which came with a stack. */
static struct thread {
    struct context context;
    volatile int is_done;
    int slices;
    unsigned result;
} threads[THREADS];
static _Alignas(8) char stacks[THREADS - 1][STACK_BYTES];
static int running;

/* Interrupts must be off. */
static void schedule(void) {
    struct thread *from = &threads[running];
    do
        running = (running + 1) % THREADS;
    while (threads[running].is_done);
    threads[running].slices++;
    LEDS = 1u << running;
    switch_context(&from->context, &threads[running].context);
}

__attribute__((interrupt)) void __cpu0_interrupt(void) {
    TIMER_STATUS = 0;
    schedule();
}

static unsigned fibonacci(unsigned n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

/* A new thread has no interrupt to return from, so it turns interrupts on itself. */
static void start_thread(void) {
    int number = running;
    interrupts_on();
    threads[number].result = fibonacci(13 + number);
    interrupts_off();
    threads[number].is_done = 1;
    schedule();
}

int main(void) {
    for (int i = 1; i < THREADS; i++) {
        /* A function finds 8 bytes above $sp that it may use. */
        threads[i].context.sp = &stacks[i - 1][STACK_BYTES - 8];
        threads[i].context.lr = start_thread;
    }
    TIMER_PERIOD = TIME_SLICE;
    TIMER_CONTROL = 1;
    interrupts_on();
    for (int i = 1; i < THREADS; i++)
        while (!threads[i].is_done) {
        }
    interrupts_off();
    for (int i = 1; i < THREADS; i++)
        printf("thread %d: %u, in %d slices\n", i, threads[i].result, threads[i].slices);
}
