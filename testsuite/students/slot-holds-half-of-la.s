# status: 0
# says: only the first is in the delay slot; is a `nop` missing
        .data
msg:    .asciiz "hi"
        .text
        .globl  main
main:   beqz    $a0, done
        la      $a0, msg                # <- here
done:   li      $v0, 0
        jr      $ra
        nop
