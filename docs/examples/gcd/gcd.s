        .globl  gcd
gcd:    li      $v0, 0          # Your code goes here.
        ret     $lr
        nop
