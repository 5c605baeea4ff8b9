/* Cutting strings into pieces, in place. */
#include <string.h>

static char *next_field(char **rest, const char *separators) {
    char *field = *rest;
    if (field) {
        *rest = strpbrk(field, separators);
        if (*rest)
            *(*rest)++ = 0;
    }
    return field;
}

static char *next_token(char *text, const char *separators, char **rest) {
    if (text)
        *rest = text;
    if (!*rest)
        return NULL;
    *rest += strspn(*rest, separators);
    return **rest ? next_field(rest, separators) : NULL;
}

char *strsep(char **rest, const char *separators) { return next_field(rest, separators); }

char *strtok_r(char *text, const char *separators, char **rest) {
    return next_token(text, separators, rest);
}

char *strtok(char *text, const char *separators) {
    static char *rest;
    return next_token(text, separators, &rest);
}
