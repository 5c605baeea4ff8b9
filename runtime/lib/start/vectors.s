# The four vectors and the reset code: what C cannot say. The delay slots stay empty, so that
# this also runs on a core without them.

	.section .vectors, "ax", @progbits
	.globl	_start
	.type	_start, @function
_start:
	jmp	$reset
	jmp	$trap			# Abort; the core never takes it.
	jmp	__cpu0_interrupt
	jmp	$trap			# Error; nor this one.
$reset:
	lui	$2, %hi(__cpu0_host)
	ori	$2, $2, %lo(__cpu0_host)
	ld	$sp, 4($2)		# stack_top
	addiu	$fp, $zero, 0		# Ends the chain of frames.
	addiu	$sp, $sp, -8		# A caller leaves 8 bytes for its callee.
	jsub	__cpu0_start
	nop
$trap:
	addiu	$4, $zero, 134		# The status of abort().
	.ifdef	.Ls32
	st	$4, 0($sp)
	.endif
	jsub	__cpu0_halt
	nop
	.size	_start, . - _start
