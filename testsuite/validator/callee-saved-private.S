// finds: fault callee-saved in g < f < main
// says: .convention
#include "frames.h"

	main_calls_f

	function f
	enter
	call	g
	leave

	function g
	li	$7, 5
	ret	$lr
	nop
#if FAULTY
	.convention	g, arguments(), clobbers($8)
#else
	.convention	g, arguments(), clobbers($7)
#endif
