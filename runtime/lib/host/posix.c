/* POSIX's names for the services. The library never calls them: a program may have its own. */
#include <errno.h>
#include <fcntl.h>
#include <internal/host.h>
#include <unistd.h>

_Static_assert(O_CREAT == OPEN_CREATE && O_TRUNC == OPEN_TRUNCATE && O_APPEND == OPEN_APPEND &&
                   O_EXCL == OPEN_EXCLUSIVE && O_RDWR + 1 == (OPEN_READ | OPEN_WRITE),
               "the flags differ from the host's only in the access mode");

static int open_on_host(const char *path, int flags) {
    return __cpu0_service(SERVICE_OPEN, (long)path,
                          (flags & ~O_ACCMODE) | ((flags + 1) & O_ACCMODE), 0);
}

/* Opens a file only to create or to empty it. Returns whether that worked. */
static int touch(const char *path, int flags) {
    int descriptor = open_on_host(path, O_WRONLY | flags);
    return descriptor >= 0 && __cpu0_service(SERVICE_CLOSE, descriptor, 0, 0) == 0;
}

/* The host creates a file only for writing, and does not both empty one and append to it. */
int open(const char *path, int flags, ...) {
    int changes = flags & (O_CREAT | O_EXCL | O_TRUNC);
    if (flags & O_TRUNC && flags & O_APPEND)
        return touch(path, changes) ? open_on_host(path, flags & ~changes) : -1;
    if (flags & O_CREAT && (flags & O_ACCMODE) == O_RDONLY) {
        int is_there = touch(path, O_CREAT | O_EXCL) || (errno == EEXIST && !(flags & O_EXCL));
        return is_there ? open_on_host(path, flags & ~(O_CREAT | O_EXCL)) : -1;
    }
    return open_on_host(path, flags);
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
