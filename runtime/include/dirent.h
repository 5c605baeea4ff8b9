/* POSIX: the entries of a folder. They come as `.`, `..`, and the rest in strcmp()'s order. */
#pragma once
#include <sys/types.h>

#define NAME_MAX 255

typedef struct __folder DIR;

struct dirent {
    unsigned long d_ino;
    unsigned char d_type;
    char d_name[NAME_MAX + 1];
};

#define DT_UNKNOWN 0
#define DT_FIFO 1
#define DT_CHR 2
#define DT_DIR 4
#define DT_BLK 6
#define DT_REG 8
#define DT_LNK 10
#define DT_SOCK 12

DIR *opendir(const char *);
struct dirent *readdir(DIR *);
void rewinddir(DIR *);
long telldir(DIR *);
void seekdir(DIR *, long);
int closedir(DIR *);

int scandir(const char *, struct dirent ***, int (*)(const struct dirent *),
            int (*)(const struct dirent **, const struct dirent **));
int alphasort(const struct dirent **, const struct dirent **);
