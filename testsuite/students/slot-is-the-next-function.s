# status: 2
# says: is the code at `twice`
        .globl  main
main:   li      $v0, 0
        jr      $ra                     # <- here
twice:  add     $v0, $a0, $a0
        jr      $ra
        nop
