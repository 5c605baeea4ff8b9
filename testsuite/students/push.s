# status: 1
# says: Cpu0 has no `push`; move `$sp`
        .globl  main
main:   push    $ra                     # <- here
        li      $v0, 0
        jr      $ra
        nop
