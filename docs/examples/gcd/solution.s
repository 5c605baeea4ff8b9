        .set    reorder
        .globl  gcd
gcd:
again:  beqz    $a1, done
        remu    $t0, $a0, $a1
        move    $a0, $a1
        move    $a1, $t0
        b       again
done:   move    $v0, $a0
        ret     $lr
