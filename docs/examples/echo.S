// An interrupt-driven echo. The handler prints each key and counts it on the LEDs, while main only
// waits for the end of the line.
//
//     cpu0cc echo.S --run -Wsim,--events=echo.toml
#include <cpu0/devices.h>

	.text
	.globl	main
main:
	lui	$7, DEVICES >> 16
	addiu	$8, $zero, 1
	st	$8, KEYBOARD_CONTROL($7)
	ori	$sw, $sw, SW_INTERRUPTS_ON
	la	$7, last_key
	addiu	$8, $zero, 10			// A line feed
1:	ld	$2, 0($7)
	cmp	$sw, $2, $8
	jne	$sw, 1b
	nop
	addiu	$2, $zero, 0
	ret	$lr
	nop

// It may come between any two instructions, so it saves all that it changes. No instruction here
// changes the flags; otherwise it would have to save $sw too.
	.globl	__cpu0_interrupt
__cpu0_interrupt:
	addiu	$sp, $sp, -8
	st	$7, 0($sp)
	st	$8, 4($sp)

	lui	$7, DEVICES >> 16
	ld	$8, LEDS($7)
	addiu	$8, $8, 1
	st	$8, LEDS($7)
	ld	$8, KEYBOARD_DATA($7)		// This acknowledges the request.
	sb	$8, CONSOLE($7)
	la	$7, last_key
	st	$8, 0($7)

	ld	$7, 0($sp)
	ld	$8, 4($sp)
	addiu	$sp, $sp, 8
	andi	$sw, $sw, SW_WITHOUT_REQUESTS
	ori	$sw, $sw, SW_INTERRUPTS_ON	// The next instruction runs before any interrupt.
	c0mov	$pc, $epc

	.data
last_key:
	.word	0
