// What getopt() and its kin return, say and do to argv. The expected output is glibc's.
#include "check.h"
#include <getopt.h>

static int flag;
static const struct option options[] = {
    {"verbose", no_argument, &flag, 7},    {"version", no_argument, NULL, 'V'},
    {"file", required_argument, NULL, 'f'}, {"files", optional_argument, NULL, 'F'},
    {"colour", no_argument, NULL, 'c'},    {"color", no_argument, NULL, 'c'},
    {NULL},
};

static void parse(char kind, const char *letters, const char *line) {
    char copy[100], *argv[20] = {"p"};
    int argc = 1;
    for (char *word = strtok(strcpy(copy, line), " "); word; word = strtok(NULL, " "))
        argv[argc++] = word;
    printf("%c %s: %s\n", kind, letters, line);
    optind = flag = 0;
    for (int result = 0, index = -1; result != -1; index = -1) {
        result = kind == 's'   ? getopt(argc, argv, letters)
                 : kind == 'l' ? getopt_long(argc, argv, letters, options, &index)
                               : getopt_long_only(argc, argv, letters, options, &index);
        printf(" %d,%d,%d,%s", result, optind, index, optarg ? optarg : "");
        if (result == '?' || result == ':')
            printf("(%d)", optopt);
    }
    printf(" flag %d:", flag);
    for (int i = 1; i < argc; i++)
        printf(" %s", argv[i]);
    puts("");
}

int main(void) {
    const char *letters[] = {"af:o::v", "+af:o::", "-:af:o::"};
    for (int i = 0; i < 3; i++) {
        parse('s', letters[i], "-a x - -af y z -ofoo -o w -x: -- -a u");
        parse('s', letters[i], "x y -f");
        parse('l', letters[i], "x --verb --ver --file a --files=b y --files --col -afz --");
        parse('l', letters[i], "--fil --version=1 --none=2 --file= --=x --file");
        parse('o', letters[i], "-a -verb x -f y -fi -file=z -col -av -q -v -ver --a -file");
    }
    parse('s', "a", "");
}
