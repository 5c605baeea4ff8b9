# status: 1
# says: no register `$s2`; the registers that survive
        .globl  main
main:   li      $t0, 1
        add     $t0, $t0, $s2           # <- here
        li      $v0, 0
        jr      $ra
        nop
