// POSIX's descriptors, and streams on top of them. Needs a folder to work in.
#include "check.h"
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

int main(void) {
    char text[8] = "";
    int descriptor = open("data", O_RDWR | O_CREAT | O_EXCL, 0600);
    CHECK(descriptor > STDERR_FILENO && write(descriptor, "abcdef", 6) == 6);
    CHECK(lseek(descriptor, -4, SEEK_END) == 2 && read(descriptor, text, 2) == 2 &&
          !strcmp(text, "cd"));
    FILE *file = fdopen(descriptor, "r");
    CHECK(file && fileno(file) == descriptor && getc(file) == 'e' && fclose(file) == 0);
    CHECK(close(descriptor) == -1 && errno == EBADF && unlink("data") == 0);
    CHECK(open("data", O_RDONLY) == -1 && errno == ENOENT);
}
