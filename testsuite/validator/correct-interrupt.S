// The handler, which an overflow starts, makes a call of its own.
// run: --interrupts
#include "frames.h"

	main_calls_f

	function f
	enter
	ori	$sw, $sw, 0x200
	lui	$7, 0x7fff
	add	$8, $7, $7
	la	$8, count
	ld	$8, 0($8)
	bne	$8, $zero, 1f
	nop
	call	abort
1:
	sb	$7, 0($sp)
	leave

	function __cpu0_interrupt
	addiu	$sp, $sp, -24
	st	$lr, 16($sp)
	st	$7, 12($sp)
	st	$8, 8($sp)
	call	tick
	ld	$lr, 16($sp)
	ld	$7, 12($sp)
	ld	$8, 8($sp)
	addiu	$sp, $sp, 24
	c0mov	$pc, $epc

	function tick
	la	$7, count
	st	$7, 0($7)
	ret	$lr
	nop
	.data
count:
	.word	0
