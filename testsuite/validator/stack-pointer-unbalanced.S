// The recursion makes the return look like a jump within the function.
// finds: fault stack-pointer in g < g < f < main
// says: 8 bytes below
#include "frames.h"

	main_calls_f

	function f
	enter
	li	$4, 1
	call	g
	leave

	function g
	enter
	beq	$4, $zero, 1f
	addiu	$4, $4, -1
	call	g
1:
	ld	$lr, 12($sp)
#if FAULTY
	addiu	$sp, $sp, 8
#else
	addiu	$sp, $sp, 16
#endif
	ret	$lr
	nop
	.size	g, . - g
