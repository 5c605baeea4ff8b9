/* Formatting to a string that is allocated to fit. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

int vasprintf(char **result, const char *format, va_list arguments) {
    va_list copy;
    va_copy(copy, arguments);
    int length = vsnprintf(NULL, 0, format, copy);
    va_end(copy);
    *result = length < 0 ? NULL : malloc(length + 1U);
    return *result ? vsprintf(*result, format, arguments) : -1;
}

int asprintf(char **result, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(result, format, arguments);
    va_end(arguments);
    return length;
}
