# Printing and reading in one call, for assembly. Like a `syscall` of MIPS, these keep every
# register but the result and `$lr`, and leave the caller's part of the stack alone. The delay
# slots stay empty, so that this also runs on a core without them.

	.macro	each operation, registers:vararg
	.set	.Loffset, 8		# A caller leaves 8 bytes for its callee.
	.irp	register, \registers
	\operation \register, .Loffset($sp)
	.set	.Loffset, .Loffset + 4
	.endr
	.endm

# `name` saves the registers around a call of `__name`, which is written in C.
	.macro	routine name, result, saved:vararg
	.section .text.\name, "ax", @progbits
	.type	\name, @function
	# By a private label, since a program may define the name for a function of its own.
	.convention .L\name, arguments($4, $5), clobbers(\result)
\name:
.L\name:
	addiu	$sp, $sp, -48
	each	st, $lr, $1, $3, $4, $5, $6, $7, $8, $gp, \saved
	.ifdef	.Ls32			# Under -mabi=s32, the arguments come on the stack and go on there.
	.irp	offset, 0, 4
	ld	$4, 48 + \offset($sp)
	st	$4, \offset($sp)
	.endr
	.endif
	jsub	__\name
	nop
	each	ld, $lr, $1, $3, $4, $5, $6, $7, $8, $gp, \saved
	addiu	$sp, $sp, 48
	ret	$lr
	nop
	.size	\name, . - \name
	.endm

	.globl	print_int
	routine	print_int, saved=$2
	.globl	print_unsigned
	routine	print_unsigned, saved=$2
	.globl	print_hex
	routine	print_hex, saved=$2
	.globl	print_char
	routine	print_char, saved=$2
	.globl	print_string
	routine	print_string, saved=$2
	.globl	read_int
	routine	read_int, result=$2
	.globl	read_char
	routine	read_char, result=$2
	.globl	read_string
	routine	read_string, saved=$2
