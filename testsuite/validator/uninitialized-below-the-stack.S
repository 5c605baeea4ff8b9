// finds: fault uninitialized in f < main
#include "frames.h"

	main_calls_f

	function f
	enter
	st	$zero, 8($sp)
#if !FAULTY
	ld	$7, 8($sp)
#endif
	addiu	$sp, $sp, 16
#if FAULTY
	ld	$7, -8($sp)
#endif
	beq	$7, $zero, 1f
	nop
1:
	ret	$lr
	nop
