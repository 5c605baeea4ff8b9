/* BSD's messages. No function here calls another, since a program may have its own of any. */
#include <err.h>
#include <errno.h>
#include <internal/host.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void report(const char *cause, const char *format, va_list arguments) {
    const char *path = __cpu0_host.argc ? __cpu0_host.argv[0] : "", *slash = strrchr(path, '/');
    fprintf(stderr, "%s: ", slash ? slash + 1 : path);
    if (format)
        vfprintf(stderr, format, arguments);
    fprintf(stderr, "%s%s\n", format && cause ? ": " : "", cause ? cause : "");
}

void vwarn(const char *format, va_list arguments) { report(strerror(errno), format, arguments); }
void vwarnx(const char *format, va_list arguments) { report(NULL, format, arguments); }

_Noreturn void verr(int status, const char *format, va_list arguments) {
    report(strerror(errno), format, arguments);
    exit(status);
}

_Noreturn void verrx(int status, const char *format, va_list arguments) {
    report(NULL, format, arguments);
    exit(status);
}

void warn(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(strerror(errno), format, arguments);
    va_end(arguments);
}

void warnx(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(NULL, format, arguments);
    va_end(arguments);
}

_Noreturn void err(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(strerror(errno), format, arguments);
    va_end(arguments);
    exit(status);
}

_Noreturn void errx(int status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(NULL, format, arguments);
    va_end(arguments);
    exit(status);
}
