/* The messages lie end to end in one structure, and a table of their offsets finds them. That is
   much smaller than a switch, or a table of pointers. */
#include <errno.h>
#include <stddef.h>
#include <string.h>

#define MESSAGES(X)                                                                                \
    X(0, "Success")                                                                                \
    X(EPERM, "Operation not permitted")                                                            \
    X(ENOENT, "No such file or directory")                                                         \
    X(ESRCH, "No such process")                                                                    \
    X(EINTR, "Interrupted system call")                                                            \
    X(EIO, "Input/output error")                                                                   \
    X(E2BIG, "Argument list too long")                                                             \
    X(EBADF, "Bad file descriptor")                                                                \
    X(EAGAIN, "Resource temporarily unavailable")                                                  \
    X(ENOMEM, "Cannot allocate memory")                                                            \
    X(EACCES, "Permission denied")                                                                 \
    X(EFAULT, "Bad address")                                                                       \
    X(EBUSY, "Device or resource busy")                                                            \
    X(EEXIST, "File exists")                                                                       \
    X(ENODEV, "No such device")                                                                    \
    X(ENOTDIR, "Not a directory")                                                                  \
    X(EISDIR, "Is a directory")                                                                    \
    X(EINVAL, "Invalid argument")                                                                  \
    X(EMFILE, "Too many open files")                                                               \
    X(ENOTTY, "Inappropriate ioctl for device")                                                    \
    X(EFBIG, "File too large")                                                                     \
    X(ENOSPC, "No space left on device")                                                           \
    X(ESPIPE, "Illegal seek")                                                                      \
    X(EROFS, "Read-only file system")                                                              \
    X(EPIPE, "Broken pipe")                                                                        \
    X(EDOM, "Numerical argument out of domain")                                                    \
    X(ERANGE, "Numerical result out of range")                                                     \
    X(ENAMETOOLONG, "File name too long")                                                          \
    X(ENOSYS, "Function not implemented")                                                          \
    X(ENOTEMPTY, "Directory not empty")                                                            \
    X(EOVERFLOW, "Value too large for defined data type")                                          \
    X(EILSEQ, "Invalid or incomplete multibyte or wide character")

#define MEMBER(number, text) char of_##number[sizeof text];
#define TEXT(number, text) text,
#define OFFSET(number, text) [number] = offsetof(struct texts, of_##number),

static const struct texts {
    char unknown[sizeof "Unknown error"];
    MESSAGES(MEMBER)
} texts = {"Unknown error", MESSAGES(TEXT)};

static const unsigned short offsets[] = {MESSAGES(OFFSET)};

char *strerror(int number) {
    int is_listed = (unsigned)number < sizeof offsets / sizeof *offsets;
    return (char *)&texts + (is_listed ? offsets[number] : 0);
}
