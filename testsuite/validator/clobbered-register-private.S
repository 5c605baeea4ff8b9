// finds: fault clobbered-register in f < main
#include "frames.h"

	main_calls_f

	function f
	enter
	move	$7, $sp
	call	g
	ld	$2, 0($7)
	leave

	function g
	ret	$lr
	nop
#if FAULTY
	.convention	g, arguments(), clobbers($7)
#else
	.convention	g, arguments(), clobbers($8)
#endif
