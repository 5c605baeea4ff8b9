// finds: warning stale-value in sum
// says: $t0 is read as 0x0, since the 0x5 from
// compile: -nostdlib
// run: --machine=no-interlocks
// check: default
	.globl	_start
_start:
	jmp	sum

	.type	sum, @function
sum:
	li	$t0, 5
#if !FAULTY
	nop
	nop
#endif
	subu	$v0, $t0, $t0
	ret	$lr
	nop
