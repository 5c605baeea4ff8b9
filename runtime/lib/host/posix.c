/* POSIX's names for the services. The library never calls them: a program may have its own. */
#include <errno.h>
#include <fcntl.h>
#include <internal/host.h>
#include <stdarg.h>
#include <unistd.h>

_Static_assert(O_CREAT == OPEN_CREATE && O_TRUNC == OPEN_TRUNCATE && O_APPEND == OPEN_APPEND &&
                   O_EXCL == OPEN_EXCLUSIVE && O_RDWR + 1 == (OPEN_READ | OPEN_WRITE),
               "the flags differ from the host's only in the access mode");

static int open_on_host(const char *path, int flags, mode_t permissions) {
    flags = (flags & ~O_ACCMODE) | ((flags + 1) & O_ACCMODE);
    return __cpu0_service(SERVICE_OPEN, (long)path, flags, permissions);
}

int open(const char *path, int flags, ...) {
    if (!(flags & O_CREAT))
        return open_on_host(path, flags, 0);
    va_list arguments;
    va_start(arguments, flags);
    mode_t permissions = va_arg(arguments, mode_t);
    va_end(arguments);
    return open_on_host(path, flags | OPEN_WITH_PERMISSIONS, permissions);
}

int creat(const char *path, mode_t permissions) {
    return open_on_host(path, O_WRONLY | O_CREAT | O_TRUNC | OPEN_WITH_PERMISSIONS, permissions);
}

int close(int descriptor) { return __cpu0_service(SERVICE_CLOSE, descriptor, 0, 0); }
int unlink(const char *path) { return __cpu0_service(SERVICE_UNLINK, (long)path, 0, 0); }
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
