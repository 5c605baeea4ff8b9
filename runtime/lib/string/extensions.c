/* What C23, POSIX and GNU add to <string.h>. */
#include <internal/ascii.h>
#include <string.h>

/* The compiler knows nothing of these two, so it never drops a call. */
void *memset_explicit(void *memory, int byte, size_t size) { return memset(memory, byte, size); }
void explicit_bzero(void *memory, size_t size) { memset(memory, 0, size); }

void *mempcpy(void *to, const void *from, size_t size) {
    return (char *)memcpy(to, from, size) + size;
}

void *memccpy(void *to, const void *from, int last, size_t size) {
    const char *found = memchr(from, last, size);
    if (found)
        size = found + 1 - (const char *)from;
    memcpy(to, from, size);
    return found ? (char *)to + size : NULL;
}

static size_t length_within(const char *text, size_t limit) {
    const char *end = memchr(text, 0, limit);
    return end ? (size_t)(end - text) : limit;
}

char *stpncpy(char *to, const char *from, size_t size) {
    return strncpy(to, from, size) + length_within(from, size);
}

static size_t copy_what_fits(char *to, const char *from, size_t size) {
    size_t length = strlen(from), copied = length < size ? length : size - 1;
    if (size) {
        memcpy(to, from, copied);
        to[copied] = 0;
    }
    return length;
}

size_t strlcpy(char *to, const char *from, size_t size) { return copy_what_fits(to, from, size); }

size_t strlcat(char *to, const char *from, size_t size) {
    size_t used = length_within(to, size);
    return used + copy_what_fits(to + used, from, size - used);
}

void *memrchr(const void *memory, int wanted, size_t size) {
    while (size--)
        if (((const char *)memory)[size] == (char)wanted)
            return (char *)memory + size;
    return NULL;
}

char *strchrnul(const char *text, int wanted) {
    while (*text && *text != (char)wanted)
        text++;
    return (char *)text;
}

void *memmem(const void *memory, size_t size, const void *pattern, size_t length) {
    for (const char *at = memory; size >= length; at++, size--)
        if (memcmp(at, pattern, length) == 0)
            return (char *)at;
    return NULL;
}

char *strcasestr(const char *text, const char *pattern) {
    for (;; text++) {
        size_t i = 0;
        while (pattern[i] && to_lower(text[i]) == to_lower(pattern[i]))
            i++;
        if (!pattern[i] || !text[i])
            return pattern[i] ? NULL : (char *)text;
    }
}
