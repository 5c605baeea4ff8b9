# status: 0
# says: holds no instruction
        .globl  main
main:   li      $v0, 0
        jr      $ra                     # <- here
total:  .word   0
