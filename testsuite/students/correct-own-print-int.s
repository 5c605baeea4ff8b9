# prints: 7!
        .set    reorder
        .globl  main
main:   addi    $sp, $sp, -8
        sw      $ra, 4($sp)
        li      $a0, 7
        jal     print_int
        li      $a0, '!'
        jal     print_char
        lw      $ra, 4($sp)
        addi    $sp, $sp, 8
        li      $v0, 0
        jr      $ra
        .globl  print_int
print_int: addi    $a0, $a0, '0'
        j       putchar
