# input: 3 -20\n 5\n0\n
# prints: sum -12
        .data
label:  .asciiz "sum "
        .text
        .set    reorder
        .globl  main
main:   addi    $sp, $sp, -8
        sw      $ra, 4($sp)
        li      $t0, 0
more:   jal     read_int
        add     $t0, $t0, $v0
        bnez    $v0, more
        la      $a0, label
        jal     print_string
        move    $a0, $t0
        jal     print_int
        lw      $ra, 4($sp)
        addi    $sp, $sp, 8
        li      $v0, 0
        jr      $ra
