# status: 2
# says: holds the code at `twice`
        .globl  main
main:   li      $v0, 0
        jr      $ra                     # <- here
twice:  add     $v0, $a0, $a0
        jr      $ra
        nop
