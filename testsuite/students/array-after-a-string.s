# status: 0
# says: `array` follows data of another size, so put `.align 2` before it
        .data
count:  .word   10
msg:    .asciiz "Sum: "
array:  .space  40
        .text
        .globl  main
main:   la      $t0, array
        sw      $zero, 4($t0)           # <- here
        li      $v0, 0
        jr      $ra
        nop
