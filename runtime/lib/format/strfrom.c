/* C23: one floating-point number as text. Its format has no length modifier. */
#include <stdio.h>
#include <stdlib.h>

int strfromd(char *text, size_t size, const char *format, double x) {
    return snprintf(text, size, format, x);
}

int strfromf(char *text, size_t size, const char *format, float x) {
    return snprintf(text, size, format, (double)x);
}

int strfroml(char *text, size_t size, const char *format, long double x) {
    return snprintf(text, size, format, (double)x);
}
