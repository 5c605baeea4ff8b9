// Neither function has a type or a size, and one is not even global.
// finds: fault bad-address in helper < f < main
#include "frames.h"

	main_calls_f

	.globl	f
f:
	enter
again:
	call	helper
	leave

helper:
	addiu	$sp, $sp, -8
inner:
#if FAULTY
	ld	$2, -4($zero)
#endif
	ret	$lr
	addiu	$sp, $sp, 8
