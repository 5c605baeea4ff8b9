// A case starts where a recursive call returns, and the table is taken through $lr.
#include "frames.h"

	main_calls_f

	function f
	enter
	li	$4, 1
	call	g
	leave

	function g
	enter
	la	$lr, table
	shl	$7, $4, 2
	addu	$lr, $lr, $7
	ld	$lr, 0($lr)
	jr	$lr
	nop
1:
	li	$4, 0
	call	g
2:
	leave
	.size	g, . - g
	.section	.rodata
table:
	.word	2b, 1b
