/* POSIX: opening a file descriptor. */
#pragma once
#include <internal/permissions.h>
#include <sys/types.h>

#define O_RDONLY 0
#define O_WRONLY 1
#define O_RDWR 2
#define O_ACCMODE 3
#define O_CREAT 4
#define O_TRUNC 8
#define O_APPEND 16
#define O_EXCL 32
#define O_CLOEXEC 0 /* No program starts another. */

int open(const char *, int, ...);
__YIELDING int creat(const char *, mode_t);
