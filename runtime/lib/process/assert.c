/* The report of a failed assertion. It avoids printf(), which would be most of a small program. */
#include <assert.h>
#include <internal/host.h>
#include <string.h>

static void say(const char *text) { __write(2, text, strlen(text)); }

static void say_number(unsigned number) {
    if (number >= 10)
        say_number(number / 10);
    __write(2, &"0123456789"[number % 10], 1);
}

_Noreturn void __assertion_failed(const char *test, const char *file, int line,
                                  const char *function) {
    say(file);
    say(":");
    say_number(line);
    say(": ");
    say(function);
    say(": Assertion `");
    say(test);
    __fatal("' failed.\n");
}
