// Data follows a jump, a call that steps over it, and a call that never returns.
#include "frames.h"

	main_calls_f

	function f
	enter
	jmp	1f
	.word	0xffffffff
1:
	bal	2f
	.word	0xfefefefe
2:
	bal	3f
3:
	leave
	.size	f, . - f

	function unused
	la	$2, message
	call	abort
	.word	0xfdfdfdfd
message:
	.asciz	"<<<<<<<"
