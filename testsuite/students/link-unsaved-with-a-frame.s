# status: 125
# says: must save $ra first
        .set    reorder
        .globl  main
main:   addi    $sp, $sp, -8
        sw      $s0, 0($sp)
        li      $a0, 7
        jal     print_int
        lw      $s0, 0($sp)             # <- here
        addi    $sp, $sp, 8
        jr      $ra
