// C11 7.4 and 7.30: every class has exactly its members, narrow and wide.
#include "check.h"
#include <ctype.h>
#include <wctype.h>

#define LOWER "abcdefghijklmnopqrstuvwxyz"
#define UPPER "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define DIGITS "0123456789"
#define MARKS "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
#define CLASS(name, members) {#name, is##name, isw##name, members}

static const struct {
    const char *name;
    int (*narrow)(int), (*wide)(wint_t);
    const char *members;
} classes[] = {
    CLASS(alnum, LOWER UPPER DIGITS), CLASS(alpha, LOWER UPPER),
    CLASS(blank, " \t"),              CLASS(digit, DIGITS),
    CLASS(lower, LOWER),              CLASS(graph, LOWER UPPER DIGITS MARKS),
    CLASS(punct, MARKS),              CLASS(print, LOWER UPPER DIGITS MARKS " "),
    CLASS(space, " \t\n\v\f\r"),      CLASS(upper, UPPER),
    CLASS(xdigit, DIGITS "abcdefABCDEF"),
};

int main(void) {
    for (size_t i = 0; i < COUNT(classes); i++) {
        wctype_t named = wctype(classes[i].name);
        for (int c = EOF; c < 256; c++) {
            int expected = c > 0 && strchr(classes[i].members, c);
            CHECK(!!classes[i].narrow(c) == expected && !!classes[i].wide(c) == expected);
            CHECK(!!iswctype(c, named) == expected);
        }
    }
    for (int c = EOF; c < 256; c++) {
        CHECK(!!iscntrl(c) == ((c >= 0 && c < 32) || c == 127));
        CHECK(tolower(c) == (isupper(c) ? LOWER[c - 'A'] : c));
        CHECK(toupper(c) == (islower(c) ? UPPER[c - 'a'] : c));
    }
    CHECK(towctrans(L'a', wctrans("toupper")) == L'A' && towlower(L'Q') == L'q');
    CHECK(!wctype("vowel") && !wctrans("reverse"));
}
