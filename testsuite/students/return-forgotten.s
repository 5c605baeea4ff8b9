# status: 125
# says: is a `ret` missing?
        .globl  main
main:   li      $v0, 0
