// finds: fault uninitialized in g < f < main
// says: only $4 and $5
#include "frames.h"

	main_calls_f

	function f
	enter
	move	$7, $sp
	call	g
	leave

	function g
	ld	$2, 0($7)
	ret	$lr
	nop
#if !FAULTY
	.convention	g, arguments($7), clobbers($2)
#endif
