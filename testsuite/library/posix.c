// What POSIX and Linux add is there for a strict dialect too, when the program asks for it.
// flags: -std=c99
#define _GNU_SOURCE
#include "check.h"
#include <malloc.h>
#include <memory.h>
#include <time.h>
#include <unistd.h>

static void options(void) {
    char *argv[] = {"program", "-vofile", "-xo", "-v", "--", "-v", "-o", NULL};
    const char *known = ":vo:";
    CHECK(getopt(7, argv, known) == 'v' && getopt(7, argv, known) == 'o');
    CHECK_TEXT(optarg, "file");
    CHECK(getopt(7, argv, known) == '?' && optopt == 'x');
    CHECK(getopt(7, argv, known) == 'o' && optarg == argv[3]);
    CHECK(getopt(7, argv, known) == -1 && optind == 5);
    optind = 6;
    CHECK(getopt(7, argv, known) == ':' && optopt == 'o' && getopt(7, argv, known) == -1);
}

static void random_numbers(void) {
    CHECK(rand() == 1804289383 && random() == 846930886);
    srandom(4000000000U);
    CHECK(rand() == 1111130805);
    srand48(1);
    CHECK(lrand48() == 89400484 && (int)(drand48() * 1e9) == 454492444);
}

int main(void) {
    options();
    random_numbers();

    char *text;
    CHECK(asprintf(&text, "%s-%d", "abc", ffs(48)) == 5);
    bcopy(text, text + 1, 3);
    bzero(text + 4, 1);
    CHECK_TEXT(text, "aabc");

    FILE *file = fopen("lines", "w");
    CHECK(file && !isatty(fileno(file)) && fputs("one\ntwo", file) >= 0 && fclose(file) == 0);
    CHECK(freopen("lines", "r", stdin) && gets(text) && !strcmp(text, "one"));
    CHECK(gets(text) && !strcmp(text, "two") && !gets(text));
    free(text);

    time_t before = time(NULL);
    CHECK(sleep(1) == 0 && usleep(999999) == 0 && time(NULL) >= before + 2);
    CHECK(clock() < CLOCKS_PER_SEC);
}
