// Numbered arguments, %m, %b and scanf's `m`. It passes with glibc too.
#define _GNU_SOURCE
#include "check.h"
#include <errno.h>
#include <stdarg.h>
#include <wchar.h>

static char text[200];
#define PRINTS(expected, ...)                                                                      \
    CHECK(sprintf(text, __VA_ARGS__) == sizeof expected - 1 && !strcmp(text, expected))

static void numbered(void) {
    PRINTS("b a b", "%2$s %1$s %2$s", "a", "b");
    PRINTS("50% x 2.50 -5000000000 7", "50%% %4$c %3$.2f %2$lld %1$d", 7, -5000000000, 2.5, 'x');
    PRINTS("[  3.14] [7     ] 100%", "[%1$*2$.*3$f] [%4$*5$d] 100%%", 3.14159, 6, 2, 7, -6);
    PRINTS("+0042|0x2a |*|42", "%1$+05d|%1$-#5x|%1$c|%1$hhu", 42);
    PRINTS("abc ab", "%1$.*2$s %1$.2s", "abc", -1);
    PRINTS("a987654321", "%10$x%9$d%8$d%7$d%6$d%5$d%4$d%3$d%2$d%1$d",
           1, 2, 3, 4, 5, 6, 7, 8, 9, 10);
    int count;
    PRINTS("four!", "%2$s%1$n!", &count, "four");
    CHECK(count == 4 && snprintf(text, 3, "%2$d%1$d", 12, 34) == 4 && !strcmp(text, "34"));
    wchar_t wide[9];
    CHECK(swprintf(wide, 9, L"%2$ls%1$3d", 5, L"ab") == 5 && !wcscmp(wide, L"ab  5"));
}

static void errors_and_binary(void) {
    errno = ENOENT;
    PRINTS("No such file or directory 1 [No   ]", "%m %d [%-5.2m]", 1);
    PRINTS("2 No 1", "%2$d %.2m %1$d", 1, 2);
    PRINTS("101 0b101 0B101 00000101 0 11111111", "%b %#b %#B %08b %#b %hhb", 5, 5, 5, 5, 0, 511);
    CHECK(sprintf(text, "%llb", -1ULL) == 64 && strspn(text, "1") == 64);
}

static void scanning(void) {
    int a, b;
    double x;
    CHECK(sscanf("1 9 2.5 3", "%3$d %*d %1$lf %2$1d", &x, &b, &a) == 3);
    CHECK(a == 1 && x == 2.5 && b == 3);
    CHECK(sscanf("0b1", "%i", &a) == 1 && a == 0);
    char *word, *set, *pair;
    CHECK(sscanf("a-word-of-more-than-16 abcxy", "%ms %m[a-c]%2mc", &word, &set, &pair) == 3);
    CHECK(!strcmp(word, "a-word-of-more-than-16") && !strcmp(set, "abc") && pair[1] == 'y');
    free(word), free(set), free(pair);
    CHECK(sscanf("x", "%m[a-c]", &set) == 0);
}

int main(void) {
    numbered();
    errors_and_binary();
    scanning();
}
