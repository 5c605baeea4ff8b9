// C11 7.21.6.1: flags, widths, precisions, lengths and conversions.
#include "check.h"
#include <limits.h>
#include <math.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

static int prints(const char *expected, const char *format, ...) {
    char text[128];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return length == (int)strlen(expected) && strcmp(text, expected) == 0;
}

static void integers(void) {
    CHECK(prints("0 -2147483648 4294967295", "%d %i %u", 0, INT_MIN, UINT_MAX));
    CHECK(prints("   42|42   |00042|+42| 42|+42", "%5d|%-5d|%05d|%+d|% d|% +d", 42, 42, 42, 42, 42,
                 42));
    CHECK(prints("-0042| -042|-42  ||+", "%05d|%05.3d|%-05d|%.0d|%+.d", -42, -42, -42, 0, 0));
    CHECK(prints("ff 0XFF 0 0x00ff 17 017 0 0017", "%x %#X %#x %#06x %o %#o %#.0o %#.4o", 255, 255,
                 0, 255, 15, 15, 0, 15));
    CHECK(prints("-1 255 -32768 1", "%hhd %hhu %hd %hu", 255, -1, 32768, 65537));
    CHECK(prints("1 -9223372036854775808 2 18446744073709551615", "%d %lld %ld %llu", 1, LLONG_MIN,
                 2L, ULLONG_MAX));
    CHECK(prints("5000000000000000007 1777777777777777777777", "%jd %llo",
                 INTMAX_C(5000000000000000007), ULLONG_MAX));
    CHECK(prints("3 -4", "%zu %td", (size_t)3, (ptrdiff_t)-4));
    CHECK(prints("  7|7  |007|7", "%*d|%*d|%.*d|%.*d", 3, 7, -3, 7, 3, 7, -3, 7));
    CHECK(prints("0x1234 (nil)", "%p %p", (void *)0x1234, NULL));
}

static void text(void) {
    const char unterminated[3] = "abc";
    CHECK(prints("x|  y|z  |%", "%c|%3c|%-3c|%%", 'x', 'y', 'z'));
    CHECK(prints("  ab|ab  ||abc|all", "%4s|%-4.2s|%.0s|%.3s|%.*s", "ab", "abc", "abc",
                 unterminated, -2, "all"));
    CHECK(prints("w  wi", "%lc%4.2ls", L'w', L"wide"));

    int count;
    signed char small;
    CHECK(prints("abcde", "ab%ncde%hhn", &count, &small) && count == 2 && small == 5);

    char buffer[6] = "#####";
    CHECK(snprintf(NULL, 0, "%100d", 1) == 100);
    CHECK(snprintf(buffer, 4, "%d", count * 61728) == 6 && memcmp(buffer, "123\0#", 5) == 0);
    CHECK(sprintf(buffer, "a%cb", 0) == 3 && memcmp(buffer, "a\0b", 4) == 0);
}

static void reals(void) {
    CHECK(prints("0.000000 -0 1.500000 0.10", "%f %.0f %lf %.2Lf", 0.0, -0.0, 1.5, 0.1L));
    CHECK(prints("0 2 2 0.12 0.38 1.00 10.0", "%.0f %.0f %.0f %.2f %.2f %.2f %.1f", 0.5, 1.5, 2.5,
                 0.125, 0.375, 1.005, 9.99));
    CHECK(prints("0.1000000000000000055511151231257827", "%.34f", 0.1));
    CHECK(prints("99999999999999991611392 0.000", "%.0f %.3f", 1e23, 1e-300));
    CHECK(prints("0.000000e+00 1.0E+01 5e-324 1.e+100", "%e %.1E %.0e %#.0e", 0.0, 9.96, 5e-324,
                 1e100));
    CHECK(prints("100000 1e+06 0.0001 1E-05 0 1e+06", "%g %g %g %G %g %g", 1e5, 1e6, 1e-4, 1e-5,
                 0.0, 999999.5));
    CHECK(prints("1.00000 2e+01 0.500 3.", "%#g %.0g %#.3g %#.0f", 1.0, 15.0, 0.5, 3.0));
    CHECK(prints("-001.50|+1.5   | 1.5e+00", "%07.2f|%-+7g|% .1e", -1.5, 1.5, 1.5));
    CHECK(prints("0x1.8p+1 -0X1P-1 0x0p+0 0x1.9ap-4", "%a %A %a %.2a", 3.0, -0.5, 0.0, 0.1));
    CHECK(prints("inf -INF   nan", "%f %E %05g", INFINITY, -INFINITY, NAN));
}

int main(void) {
    integers();
    text();
    reals();
}
