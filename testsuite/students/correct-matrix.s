# prints: -5
        .set    reorder
        .data
matrix: .word
        1, 2,
        # The second row.
        3, 4
last:   -5, 6
        .text
        .globl  main
main:   la      $t0, matrix
        la      $t1, last
next:   addi    $t0, $t0, 4
        bne     $t0, $t1, next
        lw      $a0, 0($t0)
        jal     print_int
        li      $a0, 0
        jal     exit
