// C11 7.22.1: where a number ends, and what happens out of range.
#include "check.h"
#include <errno.h>
#include <float.h>
#include <limits.h>
#include <math.h>

static char *end;

#define GIVES(call, value, rest, error)                                                            \
    (errno = 0, CHECK(call == (value) && strcmp(end, rest) == 0 && errno == error))

int main(void) {
    GIVES(strtol(" \t-42abc", &end, 10), -42, "abc", 0);
    GIVES(strtol("0XfFg", &end, 0), 255, "g", 0);
    GIVES(strtol("0x", &end, 16), 0, "x", 0);
    GIVES(strtol("0789", &end, 0), 7, "89", 0);
    GIVES(strtol("Zz", &end, 36), 1295, "", 0);
    GIVES(strtol(" +", &end, 10), 0, " +", 0);
    GIVES(strtol("+-1", &end, 10), 0, "+-1", 0);
    GIVES(strtol("99999999999999999999999!", &end, 10), LONG_MAX, "!", ERANGE);
    GIVES(strtoul("-1", &end, 10), ULONG_MAX, "", 0);
    GIVES(strtoll("-9223372036854775808", &end, 10), LLONG_MIN, "", 0);
    GIVES(strtoll("-9223372036854775809", &end, 10), LLONG_MIN, "", ERANGE);
    GIVES(strtoll("9223372036854775808", &end, 10), LLONG_MAX, "", ERANGE);
    GIVES(strtoull("18446744073709551615", &end, 10), ULLONG_MAX, "", 0);
    GIVES(strtoull("18446744073709551616", &end, 10), ULLONG_MAX, "", ERANGE);
    CHECK(atoi("12 3") == 12 && atol("-5") == -5 && atoll("8589934592") == 1LL << 33 &&
          atof(".5") == 0.5);

    GIVES(strtod(" -1.5e+2x", &end), -150, "x", 0);
    GIVES(strtod("1e+", &end), 1, "e+", 0);
    GIVES(strtod("0.e1.", &end), 0, ".", 0);
    GIVES(strtod("-.e1", &end), 0, "-.e1", 0);
    GIVES(strtod("0x", &end), 0, "x", 0);
    GIVES(strtod("0x1.8P-1p", &end), 0.75, "p", 0);
    GIVES(strtod("INFinit", &end), INFINITY, "init", 0);
    GIVES(strtod("-infinity", &end), -INFINITY, "", 0);
    GIVES(strtod("in5", &end), 0, "in5", 0);
    GIVES(strtod("1.7976931348623158e308", &end), DBL_MAX, "", 0);
    GIVES(strtod("1.7976931348623159e308", &end), HUGE_VAL, "", ERANGE);
    GIVES(strtod("1e-99999999999", &end), 0, "", ERANGE);
    GIVES(strtod("0e99999999999", &end), 0, "", 0);
    GIVES(strtod("9007199254740993", &end), 0x1p53, "", 0);
    GIVES(strtod("9007199254740993.0000000000000000000000001", &end), 0x1p53 + 2, "", 0);
    GIVES(strtof("16777217.0000000000001", &end), 16777218, "", 0); /* Rounding twice goes wrong. */
    GIVES(strtof("1e39", &end), HUGE_VALF, "", ERANGE);

    /* Only a tiny result that is not exact has underflowed. */
    GIVES(strtod("0x1p-1074", &end), 0x1p-1074, "", 0);
    GIVES(strtod("0x1.8p-1074", &end), 0x1p-1073, "", ERANGE);
    GIVES(strtod("0x1.fffffffffffffp-1023", &end), 0x1p-1022, "", ERANGE);
    GIVES(strtod("0x1.fffffffffffff8p-1023", &end), 0x1p-1022, "", 0);
    GIVES(strtof("0x1p-149", &end), 0x1p-149f, "", 0);
    GIVES(strtof("1e-45", &end), 0x1p-149f, "", ERANGE);
    errno = 0;
    CHECK(expf(-740) == 0 && errno == ERANGE);
    CHECK(isnan(strtod("nan(a_1)x", &end)) && *end == 'x' && isnan(strtold("NaN(", &end)) &&
          *end == '(');
    CHECK(signbit(strtod("-0", NULL)));
}
