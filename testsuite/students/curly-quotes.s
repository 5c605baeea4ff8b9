# status: 1
# says: a curly quote
        .data
msg:    .asciiz “hi”                    # <- here
        .text
        .globl  main
main:   li      $v0, 0
        jr      $ra
        nop
