/* Making, removing and entering folders, and where a path leads. */
#include <errno.h>
#include <internal/host.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int mkdir(const char *path, mode_t permissions) {
    return __cpu0_service(SERVICE_MAKE_FOLDER, (long)path, permissions, 0);
}

int rmdir(const char *path) {
    struct status status;
    if (__cpu0_service(SERVICE_LINK_STATUS, (long)path, (long)&status, 0) < 0)
        return -1;
    if (S_ISDIR(status.mode))
        return __cpu0_service(SERVICE_REMOVE, (long)path, 0, 0);
    errno = ENOTDIR;
    return -1;
}

int chdir(const char *path) { return __cpu0_service(SERVICE_ENTER, (long)path, 0, 0); }

/* The host tells how much room it needs. It is asked until that suffices, as a folder may grow. */
char *__fetch(enum service service, const char *path, long *size) {
    char *answer = NULL;
    for (long room = 0; (*size = __cpu0_service(service, (long)path, (long)answer, room)) > room;) {
        free(answer);
        if (!(answer = malloc(room = *size)))
            return NULL;
    }
    if (*size >= 0)
        return answer;
    free(answer);
    return NULL;
}

static char *resolve(const char *path, char *buffer, size_t room, int error_if_long) {
    long size;
    if (!buffer)
        return __fetch(SERVICE_RESOLVE, path, &size);
    if ((size = __cpu0_service(SERVICE_RESOLVE, (long)path, (long)buffer, room)) < 0)
        return NULL;
    if ((size_t)size <= room)
        return buffer;
    errno = error_if_long;
    return NULL;
}

char *realpath(const char *path, char *buffer) {
    return resolve(path, buffer, PATH_MAX, ENAMETOOLONG);
}

char *getcwd(char *buffer, size_t size) {
    if (buffer || !size)
        return resolve(".", buffer, size, size ? ERANGE : EINVAL);
    /* As with glibc, a size without a buffer asks for one of that size. */
    char *own = malloc(size), *result = own ? resolve(".", own, size, ERANGE) : NULL;
    if (!result)
        free(own);
    return result;
}
