# status: 1
# says: did you mean `print_int`?
        .set    reorder
        .globl  main
main:   addi    $sp, $sp, -8
        sw      $ra, 4($sp)
        li      $a0, 1
        jal     printint                # <- here
        lw      $ra, 4($sp)
        addi    $sp, $sp, 8
        li      $v0, 0
        jr      $ra
