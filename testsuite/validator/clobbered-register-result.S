// finds: fault clobbered-register in f < main
// says: $3
#include "frames.h"

	main_calls_f

	function f
	enter
	li	$3, 1
	call	g
#if FAULTY
	move	$4, $3
#else
	move	$4, $2
#endif
	beq	$4, $zero, 1f
	nop
1:
	leave

	function g
	li	$2, 1
	ret	$lr
	nop
