# status: 125
# says: the divisor $t1 is 0
        .globl  main
main:   li      $t1, 0
        rem     $t0, $a0, $t1           # <- here
        li      $v0, 0
        jr      $ra
        nop
