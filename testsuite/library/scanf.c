// C11 7.21.6.2: conversions, widths, sets, and the two kinds of failure.
#include "check.h"
#include <math.h>
#include <wchar.h>

int main(void) {
    int a, b, c, used;
    unsigned u;
    CHECK(sscanf(" -12\n+7x", "%d%d%n", &a, &b, &used) == 2 && a == -12 && b == 7 && used == 7);
    CHECK(sscanf("0x1f 017 09", "%i%i%i%u", &a, &b, &c, &u) == 4 && a == 31 && b == 15 && !c &&
          u == 9);
    CHECK(sscanf("  12345", "%2d%*1d%x", &a, &u) == 2 && a == 12 && u == 0x45);
    CHECK(sscanf("-1 % 17", "%u%%%o", &u, (unsigned *)&a) == 2 && u == -1U && a == 15);

    short half[2] = {0, 99};
    long long large;
    CHECK(sscanf("-2 -9000000000", "%hd%lld", half, &large) == 2);
    CHECK(half[0] == -2 && half[1] == 99 && large == -9000000000);

    CHECK(sscanf("", "%d", &a) == EOF && sscanf("  ", " %d", &a) == EOF && sscanf("", "x") == EOF);
    CHECK(sscanf("x", "%d", &a) == 0 && sscanf("-", "%d", &a) == 0 &&
          sscanf("1", "%d%d", &a, &b) == 1);
    CHECK(sscanf("1;2", "%d,%d", &a, &b) == 1 && sscanf("", "%n", &used) == 0 && used == 0);

    char word[8], rest[8], pair[3] = "###";
    CHECK(sscanf(" overlong", "%4s%s", word, rest) == 2 && !strcmp(word, "over") &&
          !strcmp(rest, "long"));
    CHECK(sscanf(" ab", "%2c", pair) == 1 && memcmp(pair, " a#", 3) == 0);
    CHECK(sscanf("a]-c d,e", "%[]a-c-]%[^,]", word, rest) == 2);
    CHECK(!strcmp(word, "a]-c") && !strcmp(rest, " d") && sscanf("\n", "%[^\n]", word) == 0);
    wchar_t wide[8];
    CHECK(sscanf("wide text", "%ls", wide) == 1 && wcscmp(wide, L"wide") == 0);

    float single;
    double x, y;
    CHECK(sscanf("54.32E-1 0x.8p2 -inf", "%f%la%lg", &single, &x, &y) == 3);
    CHECK(single == 5.432F && x == 2 && y == -INFINITY);
    CHECK(sscanf("1.2345", "%3lf%lf", &x, &y) == 2 && x == 1.2 && y == 345);
    CHECK(sscanf(".", "%f", &single) == 0);
    CHECK(sscanf("100ergs", "%f", &single) == 0); /* The standard's own example. */

    char text[32];
    void *pointer, *null;
    sprintf(text, "%p %p", (void *)&a, NULL);
    CHECK(sscanf(text, "%p%p", &pointer, &null) == 2 && pointer == &a && !null);
}
