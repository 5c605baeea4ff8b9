/* Copying and joining strings. */
#include <string.h>

static char *copy_to_end(char *to, const char *from) {
    while ((*to = *from++))
        to++;
    return to;
}

static char *copy_at_most(char *to, const char *from, size_t limit) {
    for (; limit && *from; limit--)
        *to++ = *from++;
    return to;
}

char *stpcpy(char *to, const char *from) { return copy_to_end(to, from); }

char *strcpy(char *to, const char *from) {
    copy_to_end(to, from);
    return to;
}

char *strncpy(char *to, const char *from, size_t size) {
    char *end = copy_at_most(to, from, size);
    memset(end, 0, to + size - end);
    return to;
}

char *strcat(char *to, const char *from) {
    copy_to_end(to + strlen(to), from);
    return to;
}

char *strncat(char *to, const char *from, size_t limit) {
    *copy_at_most(to + strlen(to), from, limit) = 0;
    return to;
}

size_t strxfrm(char *to, const char *from, size_t size) {
    size_t length = strlen(from);
    if (length < size)
        copy_to_end(to, from);
    return length;
}
