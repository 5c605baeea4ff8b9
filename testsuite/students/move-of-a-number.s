# status: 1
# says: `li` loads a number
        .globl  main
main:   move    $t0, 5                  # <- here
        li      $v0, 0
        jr      $ra
        nop
