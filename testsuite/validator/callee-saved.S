// finds: fault callee-saved in f < main
// says: returns with $fp = 0x7
#include "frames.h"

	main_calls_f

	function f
	enter
	st	$fp, 8($sp)
	li	$fp, 7
#if !FAULTY
	ld	$fp, 8($sp)
#endif
	leave
