/* A program sees nothing of the host: its environment is empty, and there is no shell. */
#include <errno.h>
#include <stdlib.h>

char *getenv(const char *name) {
    (void)name;
    return NULL;
}

int system(const char *command) {
    if (!command)
        return 0;
    errno = ENOSYS;
    return -1;
}
