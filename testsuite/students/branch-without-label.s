# status: 1
# says: the form is `blt register, register or number, label`
        .globl  main
main:   blt     $a0, $a1                # <- here
        li      $v0, 0
        jr      $ra
        nop
