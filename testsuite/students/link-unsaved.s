# status: 125
# says: overwrote $ra, so the function returns to just after that call
        .set    reorder
        .globl  main
main:   li      $a0, 7
        jal     print_int
        li      $v0, 0
        jr      $ra                     # <- here
