// finds: fault return-address in f < main
// says: must save $lr
#include "frames.h"

	main_calls_f

	function f
	enter
	call	g
#if !FAULTY
	ld	$lr, 12($sp)
#endif
	ret	$lr
	addiu	$sp, $sp, 16

	function g
	ret	$lr
	nop
