// finds: fault null-access in __cpu0_interrupt < wait < main
#include <cpu0/devices.h>

volatile int done, *volatile flag = FAULTY ? 0 : &done;

__attribute__((interrupt)) void __cpu0_interrupt(void) {
    TIMER_PERIOD = 0;
    *flag = 1;
}

void wait(void) {
    while (!done) {
    }
}

int main(void) {
    TIMER_PERIOD = 200;
    TIMER_CONTROL = 1;
    interrupts_on();
    wait();
    return 0;
}
