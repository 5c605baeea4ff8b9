# status: 125
# says: holds no instruction
        .globl  main
main:   li      $a0, 0
        jal     exit                    # <- here
