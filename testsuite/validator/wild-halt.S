// finds: fault wild-halt in f < main
#include "frames.h"

	main_calls_f

	function f
#if FAULTY
	li	$7, -4
#else
	move	$7, $lr
#endif
	jr	$7
	nop
