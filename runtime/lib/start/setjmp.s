# A jmp_buf holds what a callee must preserve, and the return address. The delay slots stay
# empty, so that this also runs on a core without them.

	.text

# int setjmp(jmp_buf buffer)
	.globl	setjmp
	.type	setjmp, @function
setjmp:
	.ifdef	.Ls32			# The driver sets this under -mabi=s32.
	ld	$4, 0($sp)
	.endif
	st	$9, 0($4)
	st	$10, 4($4)
	st	$fp, 8($4)
	st	$sp, 12($4)
	st	$lr, 16($4)
	addiu	$2, $zero, 0
	ret	$lr
	nop
	.size	setjmp, . - setjmp

# void longjmp(jmp_buf buffer, int value)
	.globl	longjmp
	.type	longjmp, @function
longjmp:
	.ifdef	.Ls32
	ld	$4, 0($sp)
	ld	$5, 4($sp)
	.endif
	ld	$lr, 16($4)
	ld	$9, 0($4)
	ld	$10, 4($4)
	ld	$fp, 8($4)
	ld	$sp, 12($4)
	addiu	$2, $zero, 1		# setjmp must not return 0 a second time.
	movn	$2, $5, $5
	ret	$lr
	nop
	.size	longjmp, . - longjmp
