# status: 1
# says: the linker places the sections
        .data   0x10010000              # <- here
x:      .word   1
        .text
        .globl  main
main:   li      $v0, 0
        jr      $ra
        nop
