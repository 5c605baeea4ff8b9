# status: 1
# says: if this is a comment: `;` starts
        .globl  main
main:   addi    $t0, $zero, 1 ; add one to it # <- here
        li      $v0, 0
        jr      $ra
        nop
