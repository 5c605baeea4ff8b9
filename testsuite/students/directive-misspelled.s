# status: 1
# says: did you mean `.asciiz`?
        .data
msg:    .asciizz "hi"                   # <- here
        .text
        .globl  main
main:   li      $v0, 0
        jr      $ra
        nop
