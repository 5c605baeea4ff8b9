# input: -2147483648\nAda\nx
# prints: -2147483648 2147483648 0x80000000 Ada\nx-1
        .data
name:   .byte   0:16
        .text
        .set    reorder
        .macro  show(%routine)
        move    $a0, $t1
        jal     %routine
        li      $a0, ' '
        jal     print_char
        .end_macro
        .globl  main
main:   addi    $sp, $sp, -8
        sw      $ra, 4($sp)
        jal     read_int
        move    $t1, $v0
        show(print_int)
        show(print_unsigned)
        show(print_hex)
        la      $a0, name
        li      $a1, 16
        jal     read_string
        jal     print_string
        jal     read_char
        move    $a0, $v0
        jal     print_char
        jal     read_char
        move    $a0, $v0
        jal     print_int
        lw      $ra, 4($sp)
        addi    $sp, $sp, 8
        li      $v0, 0
        jr      $ra
