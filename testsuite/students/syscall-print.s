# status: 1
# says: no `syscall`; for service 4, write `jal print_string`
        .data
msg:    .asciiz "Hello"
        .text
        .globl  main
main:   li      $v0, 4
        la      $a0, msg
        syscall                         # <- here
        li      $v0, 0
        jr      $ra
        nop
