// A field of 12 bits, over 20 of padding, is divided, taken modulo 8 and added to in place, as an
// optimiser does it. Lower bits of the product do depend on the padding.
// finds: fault uninitialized in f < main
#include "frames.h"

	main_calls_f

	function f
	ld	$4, -8($sp)
	shr	$4, $4, 12
	li	$5, 1999 << 20
	or	$4, $4, $5
	// Divided by 1000 << 20, with a product and with a division.
	li	$7, 0x10624dd3
	multu	$4, $7
	mfhi	$2
	shr	$2, $2, 26 - 16 * FAULTY
	li	$7, 1000 << 20
	divu	$4, $7
	mflo	$3
	or	$2, $2, $3
	// The remainder of a word whose padding is on top.
	rol	$8, $4, 12
	li	$7, 8
	divu	$8, $7
	mfhi	$3
	or	$2, $2, $3
	// The carry of adding nothing.
	li	$7, 0
	addu	$8, $4, $7
	sltu	$3, $8, $4
	addu	$2, $2, $3
	shl	$2, $2, 2
	andi	$2, $2, 0x1fc
	ld	$2, 0x100($2)
	ret	$lr
	nop
