// Though g happens to leave it alone, $7 is not the caller's to keep.
// finds: fault clobbered-register in f < main
// says: $7
#include "frames.h"

	main_calls_f

	function f
	enter
	li	$7, 1
	st	$7, 8($sp)
	call	g
#if !FAULTY
	ld	$7, 8($sp)
#endif
	addiu	$2, $7, 1
	beq	$2, $zero, 1f
	nop
1:
	leave

	function g
	ret	$lr
	nop
