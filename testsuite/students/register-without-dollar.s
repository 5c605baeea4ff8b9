# status: 1
# says: write `$t1`
        .globl  main
main:   li      $t1, 2
        add     $t0, $t1, t1            # <- here
        li      $v0, 0
        jr      $ra
        nop
