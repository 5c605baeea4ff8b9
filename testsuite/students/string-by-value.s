# status: 125
# says: takes the address of a string
        .data
msg:    .asciiz "Hello"
        .text
        .set    reorder
        .globl  main
main:   addi    $sp, $sp, -8
        sw      $ra, 4($sp)
        lw      $a0, msg
        jal     print_string            # <- here
        lw      $ra, 4($sp)
        addi    $sp, $sp, 8
        li      $v0, 0
        jr      $ra
