# status: 1
# says: no register `$t2`; its temporaries are
        .globl  main
main:   li      $t0, 1
        li      $t1, 2
        add     $t2, $t0, $t1           # <- here
        li      $v0, 0
        jr      $ra
        nop
