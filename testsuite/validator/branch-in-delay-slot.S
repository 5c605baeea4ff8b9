// finds: fault branch-in-delay-slot in f
// says: --delay-slots=off
#include "frames.h"

	main_calls_f

	function f
	beq	$4, $4, 1f
#if !FAULTY
	nop
#endif
1:
	ret	$lr
	nop
