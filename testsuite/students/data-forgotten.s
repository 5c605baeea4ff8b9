# status: 125
# says: a variable belongs after `.data`
total:  .word   0
        .globl  main
main:   la      $t0, total
        sw      $a0, 0($t0)             # <- here
        li      $v0, 0
        jr      $ra
        nop
