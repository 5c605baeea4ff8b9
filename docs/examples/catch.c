/* A game: move the paddle with `a` and `d`, and catch the falling balls. Each one that is caught
 * lights its LED, and switch 0 doubles the speed.
 *
 *     cpu0cc -O2 catch.c --run -Wsim,--events=catch.toml,--display=catch.png
 */
#include <cpu0/devices.h>
#include <stdio.h>

enum { CELL = 8, COLUMNS = DISPLAY_WIDTH / CELL, FLOOR = DISPLAY_HEIGHT / CELL - 1, BALLS = 4 };
enum { BLACK = 0x000000, YELLOW = 0xffd000, BLUE = 0x3080ff };

/* The handler changes these behind main's back, so they are volatile. */
static volatile int ticks, wanted_column = COLUMNS / 2;

__attribute__((interrupt)) void __cpu0_interrupt(void) {
    if (TIMER_STATUS) {
        TIMER_STATUS = 0;
        ticks++;
    }
    while (KEYBOARD_STATUS) {
        int key = KEYBOARD_DATA;
        int column = wanted_column + (key == 'd') - (key == 'a');
        if (column >= 0 && column < COLUMNS)
            wanted_column = column;
    }
}

static void paint(int column, int row, unsigned colour) {
    for (int y = row * CELL; y < (row + 1) * CELL; y++)
        for (int x = column * CELL; x < (column + 1) * CELL; x++)
            DISPLAY[y][x] = colour;
}

static void await_tick(void) {
    int seen = ticks;
    while (ticks == seen) {
    }
}

int main(void) {
    int column = 0, paddle = wanted_column;
    TIMER_PERIOD = SWITCHES & 1 ? 5000 : 10000;
    TIMER_CONTROL = KEYBOARD_CONTROL = 1;
    interrupts_on();
    for (int ball = 0; ball < BALLS; ball++) {
        column = (5 * column + 3) % COLUMNS;
        for (int row = 0; row < FLOOR; row++) {
            paint(column, row, YELLOW);
            await_tick();
            paint(column, row, BLACK);
            paint(paddle, FLOOR, BLACK);
            paddle = wanted_column;
            paint(paddle, FLOOR, BLUE);
        }
        LEDS |= (unsigned)(paddle == column) << ball;
        puts(paddle == column ? "caught" : "missed");
    }
    paint(column, FLOOR - 1, YELLOW);
}
