// The low bits cannot change whether the word is above 0x00ffffff, though they could make it equal.
// finds: fault uninitialized in f < main
#include "frames.h"

	main_calls_f

	function f
	ld	$7, -8($sp)
	shr	$7, $7, 8
	li	$8, 0x00ffffff
	cmpu	$sw, $7, $8
#if FAULTY
	jge	$sw, 1f
#else
	jgt	$sw, 1f
#endif
	nop
1:
	ret	$lr
	nop
