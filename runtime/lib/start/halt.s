# The halt stands apart from the vectors, so that a program with its own `_start` can call `exit`.

	.text

# void __cpu0_halt(int status). The machine halts when it comes to a negative address.
	.globl	__cpu0_halt
	.type	__cpu0_halt, @function
__cpu0_halt:
	.ifdef	.Ls32			# The driver sets this under -mabi=s32.
	ld	$4, 0($sp)
	.endif
	addiu	$lr, $zero, -1
	addu	$2, $4, $zero
	ret	$lr
	nop
	.size	__cpu0_halt, . - __cpu0_halt
