# status: 1
# says: undefined symbol `lopp`; did you mean `loop`?
        .globl  main
main:   li      $t0, 3
loop:   addi    $t0, $t0, -1
        bgtz    $t0, lopp               # <- here
        nop
        li      $v0, 0
        jr      $ra
        nop
