# status: 0
# says: reads the result before the call has made it
        .globl  main
main:   addi    $sp, $sp, -8
        sw      $ra, 4($sp)
        jal     read_char               # <- here
        move    $t0, $v0
        lw      $ra, 4($sp)
        addi    $sp, $sp, 8
        li      $v0, 0
        jr      $ra
        nop
