# status: 1
# says: not -4; without the `i` it takes any
        .globl  main
main:   andi    $v0, $a0, -4            # <- here
