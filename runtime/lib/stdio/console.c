/* Standard output without the stream machinery. It is never buffered: the console takes a byte in
   one store, and what a program printed before a fault must appear. */
#include <internal/host.h>

int (*__redirected_putchar)(int);

int putchar(int c) {
    if (__redirected_putchar)
        return __redirected_putchar(c);
    CONSOLE = c;
    return (unsigned char)c;
}

int puts(const char *text) {
    while (*text)
        if (putchar(*text++) < 0)
            return -1;
    return putchar('\n');
}
