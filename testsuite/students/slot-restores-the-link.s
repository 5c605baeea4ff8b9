# status: 0
# says: overwrites the call's return address
        .globl  main
main:   addi    $sp, $sp, -8
        sw      $ra, 4($sp)
        li      $a0, 0
        jal     exit                    # <- here
        lw      $ra, 4($sp)
        addi    $sp, $sp, 8
        li      $v0, 0
        jr      $ra
        nop
