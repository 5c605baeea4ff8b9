// finds: fault stack-pointer in f < main
// says: multiple of 8
#include "frames.h"

	main_calls_f

	function f
#if FAULTY
	SIZE	= 12
#else
	SIZE	= 16
#endif
	addiu	$sp, $sp, -SIZE
	st	$lr, 8($sp)
	call	g
	ld	$lr, 8($sp)
	ret	$lr
	addiu	$sp, $sp, SIZE

	function g
	ret	$lr
	nop
