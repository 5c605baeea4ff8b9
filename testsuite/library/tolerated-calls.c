/* Calls that ISO C does not define, and that programs for Linux rely on. */
// flags: -Wno-format
#include "check.h"
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static void unknown_conversions(void) {
    char text[32];
    CHECK(sprintf(text, "50%, or %d%\n", 3) == 11);
    CHECK_TEXT(text, "50%, or 3%\n");
    CHECK(sprintf(text, "50%") == -1);
}

static void optional_values(void) {
    char *argv[] = {"program", "-a", "-c", "-avalue", "-a", NULL};
    CHECK(getopt(5, argv, "a::c") == 'a' && !optarg && getopt(5, argv, "a::c") == 'c');
    CHECK(getopt(5, argv, "a::c") == 'a' && strcmp(optarg, "value") == 0);
    CHECK(getopt(5, argv, "a::c") == 'a' && !optarg && getopt(5, argv, "a::c") == -1);
}

static void open_flags(void) {
    int reader = open("made", O_CREAT | O_RDONLY, 0644);
    CHECK(reader >= 0 && write(reader, "a", 1) == -1);
    CHECK(open("made", O_CREAT | O_EXCL | O_RDONLY, 0644) == -1 && errno == EEXIST);
    CHECK(write(open("made", O_WRONLY), "abc", 3) == 3);
    CHECK(lseek(open("made", O_CREAT | O_RDONLY, 0644), 0, SEEK_END) == 3);
    CHECK(write(open("made", O_WRONLY | O_TRUNC | O_APPEND), "d", 1) == 1);
    CHECK(lseek(reader, 0, SEEK_END) == 1);
}

int main(void) {
    unknown_conversions();
    optional_values();
    open_flags();
}
