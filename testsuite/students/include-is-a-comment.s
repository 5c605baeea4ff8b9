# status: 1
# says: are comments unless the file's name ends in `.S`
#include <cpu0/devices.h>
        .globl  main
main:   lui     $t0, DEVICES >> 16      # <- here
