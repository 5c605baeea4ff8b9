# status: 1
# says: lacks `.globl`
main:   li      $v0, 0
        jr      $ra
        nop
