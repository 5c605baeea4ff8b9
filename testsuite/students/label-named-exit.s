# status: 1
# says: calls the label `exit` above, again and again
        .set    reorder
        .globl  main
main:   beqz    $a0, exit
        jal     print_int
exit:   li      $a0, 0
        jal     exit                    # <- here
