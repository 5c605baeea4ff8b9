# A back end made this of distance.ll, and got it wrong.
# Run checks it against that file, as Options says.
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
