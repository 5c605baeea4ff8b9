/* GNU's long options. A name may be cut short, as long as it can mean only one thing. */
#include <internal/options.h>
#include <string.h>

/* An argument such as --name=value. */
struct word {
    const char *dashes;
    char *name;
    size_t length;
};

static int starts_with(const struct option *option, const struct word *word) {
    return strncmp(option->name, word->name, word->length) == 0;
}

static int is_rival(const struct parse *parse, const struct option *a, const struct option *b) {
    int differs = a->has_arg != b->has_arg || a->flag != b->flag || a->val != b->val;
    return a != b && (differs || parse->has_one_dash);
}

/* The option of that name, or else the first that starts so, or else null. */
static const struct option *find(const struct parse *parse, const struct word *word) {
    const struct option *first = NULL;
    for (const struct option *option = parse->options; option->name; option++) {
        if (starts_with(option, word) && !option->name[word->length])
            return option;
        if (starts_with(option, word) && !first)
            first = option;
    }
    return first;
}

/* Whether an abbreviation of `first` could mean something else. If so, it complains. */
static int is_ambiguous(const struct parse *parse, const struct word *word,
                        const struct option *first) {
    int rivals = 0;
    for (const struct option *option = first; option->name; option++) {
        if (!starts_with(option, word) || !is_rival(parse, first, option))
            continue;
        if (!rivals++)
            COMPLAIN(parse, parse->argv[0], ": option '", word->dashes, word->name,
                     "' is ambiguous; possibilities: '", word->dashes, first->name);
        COMPLAIN(parse, "' '", word->dashes, option->name);
    }
    if (rivals)
        COMPLAIN(parse, "'\n");
    return rivals;
}

static int accept(const struct parse *parse, const struct word *word, const struct option *option) {
    int is_joined = word->name[word->length] == '=';
    int wants_next = !is_joined && option->has_arg == required_argument;
    if (is_joined ? option->has_arg == no_argument : wants_next && optind >= parse->argc) {
        COMPLAIN(parse, parse->argv[0], ": option '", word->dashes, option->name,
                 is_joined ? "' doesn't allow an argument\n" : "' requires an argument\n");
        optopt = option->val;
        return is_joined ? '?' : NO_VALUE(parse);
    }
    optarg = is_joined ? word->name + word->length + 1 : wants_next ? parse->argv[optind++] : NULL;
    if (parse->index)
        *parse->index = option - parse->options;
    if (option->flag)
        *option->flag = option->val;
    return option->flag ? 0 : option->val;
}

static int take_long(const struct parse *parse) {
    char *argument = parse->argv[optind];
    int has_two = argument[1] == '-', is_letter = !has_two && strchr(parse->letters, argument[1]);
    if (!parse->options || (!has_two && !parse->has_one_dash) || (is_letter && !argument[2]))
        return NOT_LONG;
    struct word word = {has_two ? "--" : "-", argument + 1 + has_two};
    word.length = strcspn(word.name, "=");
    const struct option *option = find(parse, &word);
    if (!option && is_letter)
        return NOT_LONG;
    optind++;
    if (!option)
        COMPLAIN(parse, parse->argv[0], ": unrecognized option '", argument, "'\n");
    else if (!option->name[word.length] || !is_ambiguous(parse, &word, option))
        return accept(parse, &word, option);
    optopt = 0;
    return '?';
}

int getopt_long(int argc, char *const argv[], const char *letters, const struct option *options,
                int *index) {
    struct parse parse = {argc, (char **)argv, letters, take_long, options, index, 0};
    return __next_option(&parse);
}

int getopt_long_only(int argc, char *const argv[], const char *letters,
                     const struct option *options, int *index) {
    struct parse parse = {argc, (char **)argv, letters, take_long, options, index, 1};
    return __next_option(&parse);
}
