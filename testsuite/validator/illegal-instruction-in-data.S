// finds: fault illegal-instruction in code < f < main
#include "frames.h"

	main_calls_f

	function f
	enter
	la	$t9, code
	jalr	$t9
	nop
	leave
	.data
	.type	code, @object
code:
#if FAULTY
	.word	0xfe000000
#else
	nop
#endif
	ret	$lr
	nop
	.size	code, . - code
