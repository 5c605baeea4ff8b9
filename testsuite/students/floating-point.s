# status: 1
# says: no floating-point unit
        .globl  main
main:   add.s   $f0, $f1, $f2           # <- here
        li      $v0, 0
        jr      $ra
        nop
