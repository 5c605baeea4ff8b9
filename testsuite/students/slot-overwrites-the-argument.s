# status: 0
# says: overwrites a value before it is used
        .globl  main
main:   addi    $sp, $sp, -8
        sw      $ra, 4($sp)
        li      $a0, 42
        jal     print_int               # <- here
        li      $a0, '!'
        jal     print_char
        nop
        lw      $ra, 4($sp)
        addi    $sp, $sp, 8
        li      $v0, 0
        jr      $ra
        nop
