/* Answers each line of standard input. To "FORMAT BITS", such as "%.3e 3ff0000000000000", it prints
   that double. To any other text, it prints the bits that strtod() and strtof() make of it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    static char line[4096];
    union {
        double as_double;
        float as_float;
        unsigned long long wide_bits;
        unsigned bits;
    } view;
    while (fgets(line, sizeof line, stdin)) {
        if (*line == '%') {
            char *space = strrchr(line, ' ');
            *space = 0;
            view.wide_bits = strtoull(space + 1, NULL, 16);
            printf(line, view.as_double);
        } else {
            view.as_double = strtod(line, NULL);
            printf("%016llx ", view.wide_bits);
            view.as_float = strtof(line, NULL);
            printf("%08x", view.bits);
        }
        putchar('\n');
    }
}
