// Status, permissions and folders. It passes with glibc too.
#include "check.h"
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#define FAILS(call, error) CHECK((call) == -1 && errno == error)

static struct stat status_of(const char *path) {
    struct stat status;
    CHECK(stat(path, &status) == 0);
    return status;
}

static void status(void) {
    umask(027);
    CHECK(mkdir("d", 0777) == 0 && status_of("d").st_mode == (S_IFDIR | 0750));
    CHECK(umask(022) == 027);
    int file = open("d/b", O_RDWR | O_CREAT, 0660);
    struct stat own;
    CHECK(dprintf(file, "%d", 12345) == 5 && fstat(file, &own) == 0 && own.st_size == 5);
    CHECK(own.st_mode == (S_IFREG | 0640) && own.st_ino == status_of("./d/../d/b").st_ino);
    CHECK(ftruncate(file, 9) == 0 && lstat("d/b", &own) == 0 && own.st_size == 9);
    FAILS(access("d/b", X_OK), EACCES);
    CHECK(chmod("d/b", 0700) == 0 && access("d/b", R_OK | X_OK) == 0);
    CHECK(rename("d", "e") == 0 && status_of("e/b").st_ino == own.st_ino);
    CHECK(fchmod(file, 0604) == 0 && status_of("e/b").st_mode == (S_IFREG | 0604));
    CHECK(fsync(file) == 0 && close(file) == 0 && fclose(fopen("e/a", "w")) == 0);
    CHECK(status_of("e/a").st_mode == (S_IFREG | 0644) && status_of("e/a").st_ino != own.st_ino);
    FAILS(fstat(file, &own), EBADF);
    FAILS(stat("", &own), ENOENT);
    FAILS(stat("e/b/c", &own), ENOTDIR);
    FAILS(mkdir("e", 0777), EEXIST);
    FAILS(mkdir(".", 0777), EEXIST);
    FAILS(mkdir("d/d", 0777), ENOENT);
    FAILS(rmdir("e"), ENOTEMPTY);
    FAILS(rmdir("e/a"), ENOTDIR);
    FAILS(unlink("e"), EISDIR);
}

static int count_entries(DIR *folder) {
    int count = 0;
    for (struct dirent *entry; (entry = readdir(folder)); count++)
        CHECK(entry->d_ino && entry->d_type == (strchr("ab", *entry->d_name) ? DT_REG : DT_DIR));
    return count;
}

static int is_shown(const struct dirent *entry) { return *entry->d_name != '.'; }

static void listing(void) {
    DIR *folder = opendir("e");
    char top[PATH_MAX], *inside;
    CHECK(folder && count_entries(folder) == 4 && getcwd(top, sizeof top) && *top == '/');
    CHECK(chdir("e") == 0 && mkdir("c/", 0777) == 0 && (inside = getcwd(NULL, 0)));
    CHECK_TEXT(inside + strlen(top), "/e");
    CHECK(!getcwd(inside, 2) && errno == ERANGE);
    rewinddir(folder);
    CHECK(count_entries(folder) == 5 && closedir(folder) == 0);
    FAILS(chdir("a"), ENOTDIR);
    CHECK(!opendir("a") && errno == ENOTDIR && !opendir("z") && errno == ENOENT);

    struct dirent **list;
    CHECK(chdir(top) == 0 && scandir(inside, &list, is_shown, alphasort) == 3);
    for (int i = 0; i < 3; i++) {
        CHECK(list[i]->d_name[0] == 'a' + i);
        free(list[i]);
    }
    CHECK(realpath("e/c/..", top) && !strcmp(top, inside) && rmdir("e/c") == 0);
    free(list), free(inside);
}

static void temporary(void) {
    char one[] = "e/tXXXXXX", two[] = "e/tXXXXXX", folder[] = "XXXXXX", bad[] = "XXXXX";
    CHECK(mkstemp(one) > 2 && mkstemp(two) > 2 && strcmp(one, two) != 0);
    CHECK(status_of(two).st_mode == (S_IFREG | 0600));
    CHECK(mkdtemp(folder) && status_of(folder).st_mode == (S_IFDIR | 0700));
    FAILS(mkstemp(bad), EINVAL);
}

int main(void) {
    status();
    listing();
    temporary();
}
