/* Searching strings. */
#include <string.h>

char *strchr(const char *text, int wanted) {
    for (; *text != (char)wanted; text++)
        if (!*text)
            return NULL;
    return (char *)text;
}

char *strrchr(const char *text, int wanted) {
    const char *last = NULL;
    do {
        if (*text == (char)wanted)
            last = text;
    } while (*text++);
    return (char *)last;
}

/* The length of the prefix whose bytes are all in the set, or all outside it. */
static size_t span(const char *text, const char *set, unsigned inside) {
    unsigned members[8] = {0};
    for (const unsigned char *at = (const unsigned char *)set; *at; at++)
        members[*at / 32] |= 1U << *at % 32;
    const unsigned char *at = (const unsigned char *)text;
    while (*at && (members[*at / 32] >> *at % 32 & 1) == inside)
        at++;
    return (const char *)at - text;
}

size_t strspn(const char *text, const char *set) { return span(text, set, 1); }
size_t strcspn(const char *text, const char *set) { return span(text, set, 0); }

char *strpbrk(const char *text, const char *set) {
    text += strcspn(text, set);
    return *text ? (char *)text : NULL;
}

/* Slides a window over the text, and compares only where its bytes add up to the pattern's. */
char *strstr(const char *text, const char *pattern) {
    size_t length = 0;
    unsigned difference = 0;
    for (; pattern[length]; length++) {
        if (!text[length])
            return NULL;
        difference += text[length] - pattern[length];
    }
    for (; difference || memcmp(text, pattern, length); text++) {
        if (!text[length])
            return NULL;
        difference += text[length] - *text;
    }
    return (char *)text;
}
