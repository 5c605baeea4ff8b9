/* Signals, and the abnormal ends of a program. A signal that is not handled ends it with the status
   that a shell would show: 128 plus the number. */
#include <errno.h>
#include <internal/host.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { SIGNALS = 16 };

typedef void (*handler)(int);
static handler handlers[SIGNALS];

static int is_signal(int number) {
    if (number > 0 && number < SIGNALS)
        return 1;
    errno = EINVAL;
    return 0;
}

void (*signal(int number, handler action))(int) {
    if (!is_signal(number))
        return SIG_ERR;
    handler previous = handlers[number];
    handlers[number] = action;
    return previous;
}

int raise(int number) {
    if (!is_signal(number))
        return -1;
    if (handlers[number] == SIG_DFL)
        __cpu0_halt(128 + number);
    if (handlers[number] != SIG_IGN)
        handlers[number](number);
    return 0;
}

_Noreturn void abort(void) {
    raise(SIGABRT);
    __cpu0_halt(128 + SIGABRT);
}

_Noreturn void __fatal(const char *message) {
    __write(2, message, strlen(message));
    abort();
}
