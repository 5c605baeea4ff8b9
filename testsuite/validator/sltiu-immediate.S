// finds: warning sltiu-immediate in f < main
#include "frames.h"

	main_calls_f

	function f
	ret	$lr
#if FAULTY
	sltiu	$2, $sp, 0x8000
#else
	sltiu	$2, $sp, 0x7fff
#endif
