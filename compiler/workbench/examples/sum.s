# Adds 1 to 10, and exits with the sum.
# Point at an instruction to see what it does.
        .globl  main
main:   li      $v0, 0          # The sum
        li      $t0, 10         # The counter
loop:   addu    $v0, $v0, $t0
        addiu   $t0, $t0, -1
        bne     $t0, $zero, loop
        nop                     # The delay slot
        ret     $lr
        nop
