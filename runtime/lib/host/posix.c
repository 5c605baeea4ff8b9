/* POSIX's names for the services. The library never calls them: a program may have its own. */
#include <errno.h>
#include <fcntl.h>
#include <internal/host.h>
#include <unistd.h>

_Static_assert(O_CREAT == OPEN_CREATE && O_TRUNC == OPEN_TRUNCATE && O_APPEND == OPEN_APPEND &&
                   O_EXCL == OPEN_EXCLUSIVE && O_RDWR + 1 == (OPEN_READ | OPEN_WRITE),
               "the flags differ from the host's only in the access mode");

int open(const char *path, int flags, ...) {
    return __cpu0_service(SERVICE_OPEN, (long)path,
                          (flags & ~O_ACCMODE) | ((flags + 1) & O_ACCMODE), 0);
}

int close(int descriptor) { return __cpu0_service(SERVICE_CLOSE, descriptor, 0, 0); }
int unlink(const char *path) { return __cpu0_service(SERVICE_REMOVE, (long)path, 0, 0); }
ssize_t read(int descriptor, void *buffer, size_t size) { return __read(descriptor, buffer, size); }

ssize_t write(int descriptor, const void *buffer, size_t size) {
    return __write(descriptor, buffer, size);
}

off_t lseek(int descriptor, off_t offset, int origin) {
    return __cpu0_service(SERVICE_SEEK, descriptor, offset, origin);
}

/* No descriptor is a terminal, so that a run does not depend on how it was started. */
int isatty(int descriptor) {
    (void)descriptor;
    errno = ENOTTY;
    return 0;
}

_Noreturn void _exit(int status) { __cpu0_halt(status); }
