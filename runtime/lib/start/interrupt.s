# The interrupt handler of a program that has none. The core has disabled interrupts on the way
# here, and they stay so.

	.text
	.globl	__cpu0_interrupt
	.type	__cpu0_interrupt, @function
__cpu0_interrupt:
	c0mov	$pc, $epc
	.size	__cpu0_interrupt, . - __cpu0_interrupt
