/* POSIX's parser of command-line options. It stops at the first argument that is none. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

char *optarg;
int optind = 1;
int opterr = 1;
int optopt;

static void complain(const char *program, const char *problem) {
    fputs(program, stderr);
    fputs(problem, stderr);
    fputs((char[]){' ', '\'', optopt, '\'', '\n', 0}, stderr);
}

int getopt(int argc, char *const argv[], const char *options) {
    static int position; /* Of the next letter in a group such as -abc; 0 between arguments. */
    if (position == 0) {
        if (optind >= argc || argv[optind][0] != '-' || !argv[optind][1])
            return -1;
        if (strcmp(argv[optind], "--") == 0)
            return optind++, -1;
        position = 1;
    }
    optopt = (unsigned char)argv[optind][position++];
    char *rest = argv[optind] + position;
    const char *known = optopt == ':' ? NULL : strchr(options, optopt);
    int takes_value = known && known[1] == ':', silent = *options == ':';
    int needs_value = takes_value && known[2] != ':'; /* GNU's "a::" takes only a joined one. */
    if (!*rest || takes_value) {
        optind++;
        position = 0;
    }
    optarg = takes_value && *rest ? rest : needs_value && optind < argc ? argv[optind++] : NULL;
    if (known && (optarg || !needs_value))
        return optopt;
    if (opterr && !silent)
        complain(argv[0], known ? ": option requires an argument --" : ": invalid option --");
    return known && silent ? ':' : '?';
}
