# status: 1
# says: this is no instruction: `;` starts another statement, and a comment starts with `#`
        .globl  main
main:   li      $t0, 0 ; the counter    # <- here
        li      $v0, 0
        jr      $ra
        nop
