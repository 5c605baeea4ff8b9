/* Operations on files by name. Temporary files lie in the one folder that a program can reach. */
#include <errno.h>
#include <internal/host.h>
#include <internal/stream.h>
#include <string.h>

int remove(const char *path) { return __cpu0_service(SERVICE_REMOVE, (long)path, 0, 0); }

int rename(const char *from, const char *to) {
    return __cpu0_service(SERVICE_RENAME, (long)from, (long)to, 0);
}

char *tmpnam(char *name) {
    static char own_name[L_tmpnam];
    static unsigned serial;
    if (!name)
        name = own_name;
    int saved_errno = errno;
    for (long descriptor = 0; descriptor >= 0;) {
        strcpy(name, "tmp-00000000");
        char *digit = name + strlen(name);
        for (unsigned rest = serial++; rest; rest /= 16)
            *--digit = "0123456789abcdef"[rest % 16];
        descriptor = __cpu0_service(SERVICE_OPEN, (long)name, OPEN_READ, 0);
        if (descriptor >= 0)
            __cpu0_service(SERVICE_CLOSE, descriptor, 0, 0);
    }
    errno = saved_errno;
    return name;
}

FILE *tmpfile(void) {
    char name[L_tmpnam];
    FILE *stream = fopen(tmpnam(name), "w+x");
    if (stream)
        strcpy(stream->name_to_remove, name);
    return stream;
}
