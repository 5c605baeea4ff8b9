# status: 1
# says: stopped after 20 errors
        .globl  main
main:   li      $t2, 0
        li      $t3, 1
        li      $t4, 2
        li      $t5, 3
        li      $t6, 4
        li      $t7, 5
        li      $t2, 6
        li      $t3, 7
        li      $t4, 8
        li      $t5, 9
        li      $t6, 10
        li      $t7, 11
        li      $t2, 12
        li      $t3, 13
        li      $t4, 14
        li      $t5, 15
        li      $t6, 16
        li      $t7, 17
        li      $t2, 18
        li      $t3, 19
        li      $t4, 20
        li      $t5, 21
        li      $v0, 0
        jr      $ra
        nop
