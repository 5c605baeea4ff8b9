// finds: fault clobbered-register in f < main
// says: $sw
#include "frames.h"

	main_calls_f

	function f
	enter
	cmp	$sw, $sp, $zero
	call	g
#if !FAULTY
	cmp	$sw, $sp, $zero
#endif
	jeq	$sw, 1f
	nop
1:
	leave

	function g
	ret	$lr
	nop
