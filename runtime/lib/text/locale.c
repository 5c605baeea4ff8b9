/* The "C" locale, which is the only one. */
#include <limits.h>
#include <locale.h>
#include <string.h>

char *setlocale(int category, const char *name) {
    if (category < LC_CTYPE || category > LC_ALL)
        return NULL;
    return !name || !*name || !strcmp(name, "C") || !strcmp(name, "POSIX") ? "C" : NULL;
}

struct lconv *localeconv(void) {
    enum { NONE = CHAR_MAX };
    static struct lconv conventions = {
        ".",  "",   "",   "",   "",   "",   "",   "",   "",   "",   NONE, NONE,
        NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE, NONE,
    };
    return &conventions;
}
