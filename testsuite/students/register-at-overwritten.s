# status: 1
# says: this overwrites `$at`, or `$1`, which the program uses at register-at-overwritten.s:4
        .globl  main
main:   li      $1, 0
loop:   addi    $1, $1, 1
        blt     $1, 10, loop            # <- here
        nop
        li      $v0, 0
        jr      $ra
        nop
