# status: 1
# says: put `.text` before the code
        .data
msg:    .asciiz "hi"
        .globl  main
main:   la      $a0, msg                # <- here
        li      $v0, 0
        jr      $ra
        nop
