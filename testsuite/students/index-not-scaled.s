# status: 0
# says: it must go in steps of 4
        .data
array:  .word   1, 2, 3
        .text
        .globl  main
main:   li      $t1, 1
        lw      $t0, array($t1)         # <- here
        li      $v0, 0
        jr      $ra
        nop
