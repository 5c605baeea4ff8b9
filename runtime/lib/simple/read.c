/* What the reading routines of calls.s do. */
#include <internal/host.h>
#include <stdio.h>

static int is_blank(int c) { return c == ' ' || c == '\t' || c == '\r'; }

int __read_char(void) { return getchar(); }

void __read_string(char *buffer, int size) {
    if (!fgets(buffer, size, stdin) && size > 0)
        *buffer = 0;
}

/* Also takes the end of the line if nothing else is on it, so that the next read starts afresh. */
int __read_int(void) {
    int c;
    do
        c = getchar();
    while (is_blank(c) || c == '\n');
    if (c == EOF)
        __fatal("read_int: the input has ended\n");
    int is_negative = c == '-', has_digits = 0;
    if (c == '-' || c == '+')
        c = getchar();
    unsigned value = 0, most = 0x7fffffffu + is_negative;
    for (; c >= '0' && c <= '9'; c = getchar(), has_digits = 1) {
        if (value > (most - (c - '0')) / 10)
            __fatal("read_int: the number does not fit in 32 bits\n");
        value = 10 * value + (c - '0');
    }
    if (!has_digits || !(is_blank(c) || c == '\n' || c == EOF))
        __fatal("read_int: the input is not a whole number in decimal\n");
    while (is_blank(c))
        c = getchar();
    if (c != '\n')
        ungetc(c, stdin);
    return is_negative ? -value : value;
}
