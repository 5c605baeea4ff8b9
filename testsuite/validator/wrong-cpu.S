// Found before the run, in a case of a jump table.
// compile: -mcpu=cpu032I
// finds: fault wrong-cpu in f
#include "frames.h"

	main_calls_f

	function f
	la	$2, table
	ld	$2, 0($2)
	jr	$2
	nop
1:
	ret	$lr
	nop
2:
#if FAULTY
	.word	0x28245000	// slt $2, $4, $5
#else
	cmp	$sw, $4, $5
#endif
	ret	$lr
	nop
	.size	f, . - f
	.section	.rodata
table:
	.word	1b, 2b
