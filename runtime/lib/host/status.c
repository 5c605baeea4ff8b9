/* The status of files. The program runs as root, so no permission bit keeps it from a file. */
#include <errno.h>
#include <internal/host.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCK = 4096, SECTOR = 512 };

static int describe(enum service service, long subject, struct stat *result) {
    struct status status;
    if (__cpu0_service(service, subject, (long)&status, 0) < 0)
        return -1;
    if (status.size < 0) {
        errno = EOVERFLOW;
        return -1;
    }
    *result = (struct stat){
        .st_ino = status.number,
        .st_mode = status.mode,
        .st_nlink = 1,
        .st_size = status.size,
        .st_blksize = BLOCK,
        .st_blocks = (status.size + (BLOCK - 1UL)) / BLOCK * (BLOCK / SECTOR),
    };
    return 0;
}

int stat(const char *path, struct stat *result) {
    return describe(SERVICE_STATUS, (long)path, result);
}

int lstat(const char *path, struct stat *result) {
    return describe(SERVICE_LINK_STATUS, (long)path, result);
}

int fstat(int descriptor, struct stat *result) {
    return describe(SERVICE_DESCRIPTOR_STATUS, descriptor, result);
}

int access(const char *path, int wanted) {
    struct status status;
    if (wanted & ~(R_OK | W_OK | X_OK)) {
        errno = EINVAL;
        return -1;
    }
    if (__cpu0_service(SERVICE_STATUS, (long)path, (long)&status, 0) < 0)
        return -1;
    if (!(wanted & X_OK) || S_ISDIR(status.mode) || status.mode & (S_IXUSR | S_IXGRP | S_IXOTH))
        return 0;
    errno = EACCES;
    return -1;
}

int chmod(const char *path, mode_t permissions) {
    return __cpu0_service(SERVICE_PERMIT, (long)path, permissions, 0);
}

int fchmod(int descriptor, mode_t permissions) {
    return __cpu0_service(SERVICE_PERMIT_DESCRIPTOR, descriptor, permissions, 0);
}

/* It cannot fail. A host that keeps no mask has no files either. */
mode_t umask(mode_t mask) {
    long earlier = __cpu0_service(SERVICE_MASK, mask, 0, 0);
    return earlier < 0 ? 022 : earlier;
}

int ftruncate(int descriptor, off_t size) {
    return __cpu0_service(SERVICE_RESIZE, descriptor, size, 0);
}

/* The host holds nothing back from a file, so this only checks the descriptor. */
int fsync(int descriptor) {
    struct status status;
    return __cpu0_service(SERVICE_DESCRIPTOR_STATUS, descriptor, (long)&status, 0);
}
