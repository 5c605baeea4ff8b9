/* Files and folders with fresh names. The names count up, so that a run can be repeated. */
#include <errno.h>
#include <internal/host.h>
#include <stdlib.h>
#include <string.h>

enum { PLACES = 6 };

/* Asks for the service with one name after another, until it finds one that is free. */
static long create(char *path, enum service service, long b, long c) {
    static unsigned serial;
    size_t length = strlen(path);
    if (length < PLACES || strcmp(path + length - PLACES, "XXXXXX") != 0) {
        errno = EINVAL;
        return -1;
    }
    for (int saved_errno = errno;; errno = saved_errno) {
        unsigned rest = serial++;
        for (int i = 1; i <= PLACES; i++, rest /= 32)
            path[length - i] = "0123456789abcdefghijklmnopqrstuv"[rest % 32];
        long result = __cpu0_service(service, (long)path, b, c);
        if (result >= 0 || errno != EEXIST)
            return result;
    }
}

int mkstemp(char *path) {
    int flags = OPEN_READ | OPEN_WRITE | OPEN_CREATE | OPEN_EXCLUSIVE | OPEN_WITH_PERMISSIONS;
    return create(path, SERVICE_OPEN, flags, 0600);
}

char *mkdtemp(char *path) { return create(path, SERVICE_MAKE_FOLDER, 0700, 0) < 0 ? NULL : path; }
