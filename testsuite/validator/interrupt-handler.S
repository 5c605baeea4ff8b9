// finds: warning interrupt-handler in __cpu0_interrupt < f < main
// says: returns like a function
#include <cpu0/devices.h>
#include "frames.h"

	main_calls_f

// The timer ticks once while this waits, with a value in $4.
	function f
	lui	$7, DEVICES >> 16
	li	$4, 20
	st	$4, TIMER_PERIOD($7)
	li	$4, 1
	st	$4, TIMER_CONTROL($7)
	ori	$sw, $sw, SW_INTERRUPTS_ON
1:	ld	$8, TIMER_CONTROL($7)
	bne	$8, $zero, 1b
	nop
	ret	$lr
	nop

	function __cpu0_interrupt
	st	$zero, TIMER_CONTROL($7)
#if FAULTY
	ret	$lr
	nop
#else
	c0mov	$pc, $epc
#endif
