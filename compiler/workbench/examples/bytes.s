# What a back end made of bytes.ll. It breaks no rule, but is wrong.
# Run names the instruction, since Options says to check against that file.
        .globl  sum
sum:    addiu   $2, $zero, 0
        addiu   $3, $zero, 0
$loop:  addu    $7, $4, $3
        lbu     $7, 0($7)
        addu    $2, $2, $7
        addiu   $3, $3, 1
        slt     $7, $3, $5
        bne     $7, $zero, $loop
        nop
        ret     $lr
        nop
