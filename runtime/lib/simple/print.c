/* What the printing routines of calls.s do. They need none of printf, so a trace stays short. */
#include <stdio.h>

void __print_char(int c) { putchar(c); }

void __print_string(const char *text) {
    while (*text)
        putchar(*text++);
}

void __print_unsigned(unsigned value) {
    if (value >= 10)
        __print_unsigned(value / 10);
    putchar('0' + value % 10);
}

void __print_int(int value) {
    if (value < 0)
        putchar('-');
    __print_unsigned(value < 0 ? -(unsigned)value : (unsigned)value);
}

void __print_hex(unsigned value) {
    __print_string("0x");
    for (int shift = 28; shift >= 0; shift -= 4)
        putchar("0123456789abcdef"[value >> shift & 15]);
}
