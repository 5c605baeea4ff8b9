// Found before the run, though the branch is always taken. Behind a jump the word is data.
// finds: fault illegal-instruction in f
// says: --opcodes=legacy
#include "frames.h"

	main_calls_f

	function f
#if FAULTY
	bne	$sp, $zero, 1f
	nop
#else
	jmp	1f
#endif
	.word	0x10f23000
1:
	ret	$lr
	nop
