# prints: 1, 2, done
        .set    reorder
        .eqv    COUNTER $t0
        .eqv    LAST 2
        .macro  say(%text)
        .data
text:   .asciiz %text
        .text
        la      $a0, text
        jal     print_string
        .end_macro
        .globl  main
main:   li      COUNTER, 1
loop:   move    $a0, COUNTER
        jal     print_int
        say(", ")
        addi    COUNTER, 1
        ble     COUNTER, LAST, loop
        say("done")
        li      $a0, 0
        jal     exit
