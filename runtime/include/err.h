/* BSD: messages that start with the program's name. Without an `x`, errno's text ends them. */
#pragma once

void warn(const char *, ...) __attribute__((__format__(__printf__, 1, 2)));
void warnx(const char *, ...) __attribute__((__format__(__printf__, 1, 2)));
void vwarn(const char *, __builtin_va_list);
void vwarnx(const char *, __builtin_va_list);
_Noreturn void err(int, const char *, ...) __attribute__((__format__(__printf__, 2, 3)));
_Noreturn void errx(int, const char *, ...) __attribute__((__format__(__printf__, 2, 3)));
_Noreturn void verr(int, const char *, __builtin_va_list);
_Noreturn void verrx(int, const char *, __builtin_va_list);
