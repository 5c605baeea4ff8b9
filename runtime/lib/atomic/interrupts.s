# unsigned __cpu0_swap_interrupts(unsigned state) sets bit 9 of $sw, which lets interrupts in, as it
# is in `state`, and returns the bit as it was. An interrupt on the way leaves the bit as it found it.

	.text
	.globl	__cpu0_swap_interrupts
	.type	__cpu0_swap_interrupts, @function
__cpu0_swap_interrupts:
	andi	$2, $sw, 0x200
	xor	$4, $4, $2
	ret	$lr
	xor	$sw, $sw, $4
	.size	__cpu0_swap_interrupts, . - __cpu0_swap_interrupts
