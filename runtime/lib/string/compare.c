/* Comparing strings, as unsigned bytes. */
#include <internal/ascii.h>
#include <string.h>

int strcmp(const char *left, const char *right) {
    for (;;) {
        unsigned char a = *left++, b = *right++;
        if (a != b || !a)
            return a - b;
    }
}

int strncmp(const char *left, const char *right, size_t limit) {
    while (limit--) {
        unsigned char a = *left++, b = *right++;
        if (a != b || !a)
            return a - b;
    }
    return 0;
}

int strcoll(const char *left, const char *right) { return strcmp(left, right); }

static int compare_folded(const char *left, const char *right, size_t limit) {
    while (limit--) {
        int a = to_lower((unsigned char)*left++), b = to_lower((unsigned char)*right++);
        if (a != b || !a)
            return a - b;
    }
    return 0;
}

int strcasecmp(const char *left, const char *right) { return compare_folded(left, right, -1); }

int strncasecmp(const char *left, const char *right, size_t limit) {
    return compare_folded(left, right, limit);
}
