/* The parser of command-line options, as glibc's behaves.

   Options may follow operands. The operands that have been passed over form one run in argv, which
   moves up past each option, so that in the end they are the last arguments. If the letters start
   with `+` the first operand ends the options instead, and with `-` an operand is option 1. */
#include <internal/options.h>
#include <stdio.h>
#include <string.h>

char *optarg;
int optind = 1;
int opterr = 1;
int optopt;

static char *group; /* What is left of a group such as -abc; null between arguments. */
static int operands_start = 1, operands_end = 1;

void __complain(const struct parse *parse, const char *const *texts) {
    for (; *texts && opterr && *parse->letters != ':'; texts++)
        fputs(*texts, stderr);
}

static void reverse(char **argv, int start, int end) {
    for (; start < --end; start++) {
        char *argument = argv[start];
        argv[start] = argv[end];
        argv[end] = argument;
    }
}

/* Moves the run of operands up, so that it ends at optind. */
static void move_operands(char **argv) {
    if (operands_start != operands_end && operands_end != optind) {
        reverse(argv, operands_start, operands_end);
        reverse(argv, operands_end, optind);
        reverse(argv, operands_start, optind);
    }
    operands_start += optind - operands_end;
    operands_end = optind;
}

static int is_operand(const char *argument) { return argument[0] != '-' || !argument[1]; }

/* Brings optind to the next argument to look at. Returns whether there is one. */
static int advance(int argc, char **argv, int passes_operands) {
    /* The program may have set optind back. */
    operands_start = operands_start < optind ? operands_start : optind;
    operands_end = operands_end < optind ? operands_end : optind;
    if (optind > argc)
        return 0;
    move_operands(argv);
    while (passes_operands && optind < argc && is_operand(argv[optind]))
        operands_end = ++optind;
    if (optind < argc && strcmp(argv[optind], "--") != 0)
        return 1;
    optind += optind < argc;
    move_operands(argv);
    optind = operands_start;
    return 0;
}

static int refuse(const struct parse *parse, const char *problem, char letter, int result) {
    COMPLAIN(parse, parse->argv[0], problem, (char[]){letter, 0}, "'\n");
    optopt = letter;
    return result;
}

static int take_letter(const struct parse *parse) {
    char letter = *group++, *rest = group;
    const char *known = letter == ':' ? NULL : strchr(parse->letters, letter);
    int takes_value = known && known[1] == ':';
    if (!*rest || takes_value) {
        optind++;
        group = NULL;
    }
    if (!known)
        return refuse(parse, ": invalid option -- '", letter, '?');
    if (takes_value && *rest)
        optarg = rest;
    else if (takes_value && known[2] != ':') { /* "a::" takes only a value that is joined on. */
        if (optind >= parse->argc)
            return refuse(parse, ": option requires an argument -- '", letter, NO_VALUE(parse));
        optarg = parse->argv[optind++];
    }
    return letter;
}

static int next_option(struct parse *parse, char order) {
    if (*parse->letters == '+' || *parse->letters == '-')
        order = *parse->letters++;
    optarg = NULL;
    if (optind == 0) {
        optind = operands_start = operands_end = 1;
        group = NULL;
    }
    if (!group) {
        if (!advance(parse->argc, parse->argv, !order))
            return -1;
        if (is_operand(parse->argv[optind]))
            return order == '-' ? (optarg = parse->argv[optind++], 1) : -1;
        int result = parse->take_long ? parse->take_long(parse) : NOT_LONG;
        if (result != NOT_LONG)
            return result;
        group = parse->argv[optind] + 1;
    }
    return take_letter(parse);
}

int __next_option(struct parse *parse) { return next_option(parse, 0); }

int getopt(int argc, char *const argv[], const char *letters) {
    return next_option(&(struct parse){argc, (char **)argv, letters}, 0);
}

int __posix_getopt(int argc, char *const argv[], const char *letters) {
    return next_option(&(struct parse){argc, (char **)argv, letters}, '+');
}
