// Run it, click on the display, and steer with
// w, a, s and d. The switches change the colour.
#include <cpu0/devices.h>

static volatile int dx = 1, dy, ticks;

__attribute__((interrupt))
void __cpu0_interrupt(void) {
    if (TIMER_STATUS) {
        TIMER_STATUS = 0;
        ticks++;
    }
    while (KEYBOARD_STATUS) {
        int key = KEYBOARD_DATA;
        dx = (key == 'd') - (key == 'a');
        dy = (key == 's') - (key == 'w');
    }
}

int main(void) {
    int x = 20, y = 48;
    TIMER_PERIOD = 50000;
    TIMER_CONTROL = KEYBOARD_CONTROL = 1;
    interrupts_on();
    for (;;) {
        while (LEDS == ticks) {
        }
        LEDS = ticks;
        x = (x + dx + DISPLAY_WIDTH) % DISPLAY_WIDTH;
        y = (y + dy + DISPLAY_HEIGHT) % DISPLAY_HEIGHT;
        DISPLAY[y][x] = 0xffd000 ^ SWITCHES;
    }
}
