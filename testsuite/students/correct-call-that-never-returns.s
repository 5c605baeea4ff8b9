# prints: 
        .set    reorder
        .globl  main
main:   bgez    $a0, fine
        jal     die
fine:   li      $v0, 0
        jr      $ra
die:    li      $a0, 1
        jal     exit
