# Press Step through, then step by Clock. Then
# choose the machine forwarding-off, and compare.
        .globl  main
main:   la      $a0, numbers
        ld      $t0, 0($a0)
        addu    $t1, $t0, $t0   # Stalls once
        addiu   $t1, $t1, 1     # From EX/MEM
        ld      $v0, 4($a0)
        subu    $v1, $t1, $t0   # From MEM/WB
        subu    $v0, $v0, $v1
        jmp     done            # Flushes a fetch
unused: addiu   $v0, $v0, 1
done:   ret     $lr
        nop

        .data
numbers:
        .word   20, 21
