// finds: fault callee-saved in g < main
#include "frames.h"

	main_calls_f

	function f
	jmp	g

	function g
	ret	$lr
#if FAULTY
	addiu	$9, $9, 1
#else
	addiu	$8, $9, 1
#endif
