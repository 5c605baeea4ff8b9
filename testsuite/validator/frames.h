// What the assembly cases share: `function` opens one, and `enter` and `leave` keep a frame of 16
// bytes, with $lr at 12($sp).
	.macro	function name
	.text
	.globl	\name
	.type	\name, @function
\name:
	.endm

	.macro	enter
	addiu	$sp, $sp, -16
	st	$lr, 12($sp)
	.endm

	.macro	leave
	ld	$lr, 12($sp)
	addiu	$sp, $sp, 16
	ret	$lr
	nop
	.endm

	.macro	call name
	jsub	\name
	nop
	.endm

// A main that calls f and returns 0.
	.macro	main_calls_f
	function main
	enter
	call	f
	li	$2, 0
	leave
	.endm
