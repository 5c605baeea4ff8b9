// finds: warning stack-arguments in main
// says: link it with -mabi=s32
#include "frames.h"

	function main
	enter
	li	$2, 5
	st	$2, 0($sp)
#if !FAULTY
	move	$4, $2
#endif
	call	twice
	li	$2, 0
	leave
	.size	main, . - main

	function twice
	addu	$2, $4, $4
	ret	$lr
	nop
