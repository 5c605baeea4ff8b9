# status: 1
# says: its return address is in `$lr`
        .globl  main
main:   li      $v0, 0
        jr      $31                     # <- here
        nop
