/* scanf() as in C23, where %i takes the prefix 0b. The headers lead here. */
#include <internal/format.h>
#include <stdio.h>

int __is_c23_scan;

static int finish(int result) {
    __is_c23_scan = 0;
    return result;
}

int __c23_vfscanf(FILE *stream, const char *format, va_list arguments) {
    __is_c23_scan = 1;
    return finish(vfscanf(stream, format, arguments));
}

int __c23_vsscanf(const char *text, const char *format, va_list arguments) {
    __is_c23_scan = 1;
    return finish(vsscanf(text, format, arguments));
}

int __c23_vscanf(const char *format, va_list arguments) {
    return __c23_vfscanf(stdin, format, arguments);
}

int __c23_scanf(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int result = __c23_vscanf(format, arguments);
    va_end(arguments);
    return result;
}

int __c23_fscanf(FILE *stream, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int result = __c23_vfscanf(stream, format, arguments);
    va_end(arguments);
    return result;
}

int __c23_sscanf(const char *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int result = __c23_vsscanf(text, format, arguments);
    va_end(arguments);
    return result;
}
