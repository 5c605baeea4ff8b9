// Three threads take turns, on stacks in static data, in the heap and at the top of memory.
#include <setjmp.h>
#include <stdlib.h>
enum { THREADS = 3, STACK = 4096 };
jmp_buf threads[THREADS];
int running, turns;
_Alignas(8) char static_stack[STACK];

void yield(void) {
    if (!setjmp(threads[running]))
        longjmp(threads[running = (running + 1) % THREADS], 1);
}
void take_turn(void) {
    yield();
    turns++;
}
void work(void) {
    for (;;)
        take_turn();
}
void start(int thread, char *stack) {
    unsigned *registers = (unsigned *)threads[thread];
    registers[3] = (unsigned)(stack + STACK - 8);
    registers[4] = (unsigned)work;
}
int main(void) {
    start(1, static_stack);
    start(2, malloc(STACK));
    for (int round = 0; round < 5; round++)
        take_turn();
    return turns != 13;
}
