// A stack may lie in .bss, below the heap.
#include "frames.h"

	function main
	enter
	st	$9, 8($sp)
	move	$9, $sp
	la	$2, top - 8
	move	$sp, $2
	call	f
	move	$sp, $9
	ld	$9, 8($sp)
	li	$2, 0
	leave

	function f
	enter
	leave

	.bss
	.align	3
	.space	256
top:
