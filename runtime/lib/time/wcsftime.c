/* Dates as wide text. Every conversion gives ASCII, so strftime() can do each of them. */
#include <time.h>
#include <wchar.h>

size_t wcsftime(wchar_t *text, size_t size, const wchar_t *format, const struct tm *date) {
    size_t length = 0;
    while (*format && length < size) {
        if (*format != '%' || !format[1]) {
            text[length++] = *format++;
            continue;
        }
        format += (format[1] == 'E' || format[1] == 'O') && format[2] ? 3 : 2;
        char piece[96];
        size_t count = strftime(piece, sizeof piece, (char[]){'%', format[-1], 0}, date);
        for (size_t i = 0; i < count && length < size; i++)
            text[length++] = piece[i];
    }
    if (length == size)
        return 0;
    text[length] = 0;
    return length;
}
