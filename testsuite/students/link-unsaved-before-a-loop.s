# status: 125
# says: must save $ra first
        .set    reorder
        .globl  main
main:   li      $a0, 7
        jal     print_int
        li      $t0, 50
loop:   addi    $t0, $t0, -1
        bgtz    $t0, loop
        jr      $ra                     # <- here
