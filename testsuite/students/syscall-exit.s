# status: 1
# says: put its status in `$a0` and write `jal exit`
        .globl  main
main:   li      $v0, 10
        syscall                         # <- here
