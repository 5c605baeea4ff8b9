/* The devices of cpu0sim, for C and for assembly in a .S file.
 *
 * In C a register is a variable:      LEDS = SWITCHES;
 * In assembly it is an offset:        lui $7, DEVICES >> 16
 *                                     ld  $8, SWITCHES($7)
 */
#pragma once

#define DEVICES 0xff000000

#ifdef __ASSEMBLER__
#define __REGISTER(offset) offset
#define __READ_ONLY(offset) offset
#define CONSOLE 0
#define DISPLAY 0xff100000
#else
#define __REGISTER(offset) (*(volatile unsigned *)(DEVICES + offset))
#define __READ_ONLY(offset) (*(const volatile unsigned *)(DEVICES + offset))
#define CONSOLE (*(volatile unsigned char *)DEVICES)
/* DISPLAY[y][x] is 0xRRGGBB, from the top left. */
#define DISPLAY ((volatile unsigned (*)[DISPLAY_WIDTH])0xff100000)
#endif

#define DISPLAY_WIDTH 128
#define DISPLAY_HEIGHT 96

#define TIMER_CYCLES __READ_ONLY(0x100) /* The cycles since reset: the low word, */
#define TIMER_CYCLES_HIGH __READ_ONLY(0x104) /* and the high one. */
#define TIMER_PERIOD __REGISTER(0x108) /* Cycles between ticks; 0 stops them. */
#define TIMER_STATUS __REGISTER(0x10c) /* 1 after a tick, until it is written. */
#define TIMER_CONTROL __REGISTER(0x110) /* 1 to interrupt while the status is 1. */

#define KEYBOARD_DATA __READ_ONLY(0x200) /* Reading takes the oldest key. */
#define KEYBOARD_STATUS __READ_ONLY(0x204) /* 1 while a key waits. */
#define KEYBOARD_CONTROL __REGISTER(0x208) /* 1 to interrupt while the status is 1. */

#define LEDS __REGISTER(0x300)
#define SWITCHES __READ_ONLY(0x304)

/* Bits of $sw. */
#define SW_INTERRUPTS_ON 0x200
#define SW_TIMER_ENABLED 0x800
#define SW_KEYBOARD_ENABLED 0x1000
#define SW_SOFTWARE_REQUEST 0x4000
#define SW_TIMER_REQUEST 0x8000
#define SW_KEYBOARD_REQUEST 0x10000
#define SW_WITHOUT_REQUESTS 0x1fff

#ifndef __ASSEMBLER__
/* This also drops the requests that $sw shows in a handler. The nop is the one instruction that runs
 * before a device may interrupt. */
#define interrupts_on() \
    __asm__ __volatile__("andi $sw, $sw, 0x1fff\n\tori $sw, $sw, 0x200\n\tnop" ::: "memory")
#define interrupts_off() __asm__ __volatile__("andi $sw, $sw, 0x1dff" ::: "memory")
#define status_word() \
    (__extension__({ \
        unsigned __word; \
        __asm__ __volatile__("addu %0, $sw, $zero" : "=r"(__word)); \
        __word; \
    }))
#endif
