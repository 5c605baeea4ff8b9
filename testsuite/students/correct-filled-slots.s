# prints: 6
        .globl  main
main:   addi    $sp, $sp, -8
        sw      $ra, 4($sp)
        li      $t0, 3
        li      $a0, 0
loop:   add     $a0, $a0, $t0
        bgt     $t0, 1, loop
        addi    $t0, $t0, -1
        jal     print_int
        li      $v0, 0
        lw      $ra, 4($sp)
        jr      $ra
        addi    $sp, $sp, 8
