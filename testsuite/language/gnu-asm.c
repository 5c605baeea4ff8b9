/* GNU's `asm`: at file scope, basic, and with operands. */
#include "check.h"

__asm__(".text\n"
        ".globl seven\n"
        "seven:\n"
        "    addiu $2, $zero, 7\n"
        "    ret $lr\n"
        "    nop\n");
int seven(void);

int main(void) {
    int sum, word = 5;
    __asm__("nop");
    __asm__("addu %0, %1, %2" : "=r"(sum) : "r"(LATE(3)), "r"(4));
    CHECK(sum == 7 && seven() == 7);
    __asm__("addiu %[value], %[value], %[step]" : [value] "+r"(sum) : [step] "i"(2 * 5));
    CHECK(sum == 17);
    __asm__("addu %0, %1, %2" : "=r"(sum) : "0"(word), "r"(1));
    CHECK(sum == 6 && word == 5);
    __asm__ volatile("st %1, %0" : "=m"(word) : "r"(9) : "memory");
    __asm__("ld %0, %1" : "=r"(sum) : "m"(word));
    CHECK(word == 9 && sum == 9);

    signed char byte = -2;
    register int fixed __asm__("$4") = 20;
    __asm__("addu %0, %0, $4" : "+r"(byte) : "r"(fixed) : "$5");
    CHECK(byte == 18);
}
