# status: 1
# says: a label needs a `:`
        .globl  main
main:   li      $t0, 3
        again   addi $t0, $t0, -1       # <- here
        li      $v0, 0
        jr      $ra
        nop
