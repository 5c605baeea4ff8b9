# What a back end made of distance.ll. It breaks no rule, but is wrong.
# Run names the instruction, since Options says to check against that file.
        .globl  distance
distance:
        slt     $2, $4, $5
        bne     $2, $zero, $up
        nop
        subu    $2, $4, $5
        ret     $lr
        nop
$up:    subu    $2, $4, $5
        ret     $lr
        nop
