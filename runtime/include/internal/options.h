/* What getopt() and getopt_long() share. */
#pragma once
#include <getopt.h>

/* One call's arguments. */
struct parse {
    int argc;
    char **argv;
    const char *letters;
    /* Null for getopt(). Takes argv[optind] if it is a long option, or returns NOT_LONG. */
    int (*take_long)(const struct parse *);
    const struct option *options;
    int *index;
    int has_one_dash; /* Whether a long option needs no more. */
};

enum { NOT_LONG = -0x7fffffff - 1 };

int __next_option(struct parse *parse);

/* Unless the program has asked for silence, writes the strings, up to a null, to stderr. */
void __complain(const struct parse *parse, const char *const *texts);
#define COMPLAIN(parse, ...) __complain(parse, (const char *[]){__VA_ARGS__, 0})

/* The result for an option that lacks its value. */
#define NO_VALUE(parse) (*(parse)->letters == ':' ? ':' : '?')
