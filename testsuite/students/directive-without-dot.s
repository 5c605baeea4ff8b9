# status: 1
# says: did you mean `.word`?
        .data
x:      word    5                       # <- here
        .text
        .globl  main
main:   li      $v0, 0
        jr      $ra
        nop
