# A jmp_buf holds what a callee must preserve, and the return address.

	.text

# int setjmp(jmp_buf buffer)
	.globl	setjmp
	.type	setjmp, @function
setjmp:
	st	$9, 0($4)
	st	$10, 4($4)
	st	$fp, 8($4)
	st	$sp, 12($4)
	st	$lr, 16($4)
	ret	$lr
	addiu	$2, $zero, 0
	.size	setjmp, . - setjmp

# void longjmp(jmp_buf buffer, int value)
	.globl	longjmp
	.type	longjmp, @function
longjmp:
	ld	$lr, 16($4)
	ld	$9, 0($4)
	ld	$10, 4($4)
	ld	$fp, 8($4)
	ld	$sp, 12($4)
	addiu	$2, $zero, 1		# setjmp must not return 0 a second time.
	ret	$lr
	movn	$2, $5, $5
	.size	longjmp, . - longjmp
