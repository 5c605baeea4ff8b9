# status: 1
# says: `move` copies a register
        .globl  main
main:   li      $t0, $a0                # <- here
        li      $v0, 0
        jr      $ra
        nop
