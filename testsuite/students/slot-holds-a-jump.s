# status: 125
# says: put a `nop` between them
        .globl  main
main:   beqz    $a0, done
        j       done                    # <- here
done:   li      $v0, 0
        jr      $ra
        nop
