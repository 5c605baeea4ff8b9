# status: 1
# says: no register `$a2`; two arguments
        .globl  main
main:   lw      $t0, ($a2)              # <- here
        li      $v0, 0
        jr      $ra
        nop
