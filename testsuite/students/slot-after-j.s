# status: 0
# says: this never runs
        .globl  main
main:   j       done
        li      $a0, 1                  # <- here
done:   li      $v0, 0
        jr      $ra
        nop
