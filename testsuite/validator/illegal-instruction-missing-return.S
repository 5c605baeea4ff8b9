// finds: fault illegal-instruction in f < main
// says: is a `ret` missing?
#include "frames.h"

	main_calls_f

	function f
	li	$2, 0
#if !FAULTY
	ret	$lr
	nop
#endif
