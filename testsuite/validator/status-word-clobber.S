// finds: warning status-word-clobber in f < main
#include "frames.h"

	main_calls_f

	function f
	enter
	jsub	g
#if FAULTY
	ori	$sw, $zero, 0x20
#else
	ori	$7, $zero, 0x20
#endif
	leave

	function g
	ret	$lr
	nop
