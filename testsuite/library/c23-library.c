// What C23 adds to the functions of the library.
// flags: -std=c23
#include "check.h"
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <wchar.h>

int main(void) {
    char text[40], *end;
    CHECK(strtol(" -0b101x", &end, 0) == -5 && *end == 'x' && strtoumax("0B11", NULL, 2) == 3);
    CHECK(strtol("0b2", &end, 0) == 0 && *end == 'b' && strtol("0b1", NULL, 16) == 0xb1);
    CHECK(strtol("017", NULL, 0) == 15 && strtol("0x1f", NULL, 0) == 31 && atoi("0b1") == 0);
    CHECK(strtol("0b10000000000000000000000000000000", NULL, 2) == LONG_MAX && errno == ERANGE);
    CHECK(wcstoll(L"0b11", NULL, 0) == 3);

    sprintf(text, "%w8d %w16x %wf16d %w64d %w32b", 255, 0x12345, 70000, -1LL << 40, 6);
    CHECK_TEXT(text, "-1 2345 70000 -1099511627776 110");
    sprintf(text, "%2$w64d %1$w8u", 257, 1LL << 32);
    CHECK_TEXT(text, "4294967296 1");
    unsigned bits;
    int8_t small[2] = {0, 9};
    int64_t large;
    CHECK(sscanf("0b110 -3 5000000000", "%b %w8d %w64d", &bits, small, &large) == 3);
    CHECK(bits == 6 && small[0] == -3 && small[1] == 9 && large == 5000000000);
    int number;
    CHECK(sscanf("-0b11", "%i", &number) == 1 && number == -3);

    CHECK(strfromf(text, 4, "%.2f", 1.5f) == 4 && !strcmp(text, "1.5"));
    char *copy = strdup("abc");
    CHECK(!strcmp(memset_explicit(copy, 'x', 2), "xxc"));
    free_sized(copy, 4);
}
