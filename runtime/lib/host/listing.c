/* Reading a folder. The host gives all of its entries at once, when it is opened or rewound. */
#include <dirent.h>
#include <errno.h>
#include <internal/host.h>
#include <stdlib.h>
#include <string.h>

/* A record of the listing: the file's number, with its high byte first, its type and its name. */
enum { TYPE = 4, NAME = 5 };

struct __folder {
    char *path; /* Absolute, since the program may change its folder before it rewinds. */
    char *listing;
    long size, position;
    struct dirent entry;
};

static struct dirent *next_entry(DIR *folder) {
    while (folder->position < folder->size) {
        const unsigned char *record = (unsigned char *)folder->listing + folder->position;
        size_t size = strlen((const char *)record + NAME) + 1;
        folder->position += NAME + size;
        if (size > sizeof folder->entry.d_name) {
            errno = EOVERFLOW;
            continue;
        }
        for (int i = 0; i < TYPE; i++)
            folder->entry.d_ino = folder->entry.d_ino << 8 | record[i];
        folder->entry.d_type = record[TYPE];
        memcpy(folder->entry.d_name, record + NAME, size);
        return &folder->entry;
    }
    return NULL;
}

static void release(DIR *folder) {
    free(folder->path);
    free(folder->listing);
    free(folder);
}

DIR *opendir(const char *path) {
    DIR *folder = calloc(1, sizeof *folder);
    if (!folder || ((folder->path = __fetch(SERVICE_RESOLVE, path, &folder->size)) &&
                    (folder->listing = __fetch(SERVICE_LIST, path, &folder->size))))
        return folder;
    release(folder);
    return NULL;
}

struct dirent *readdir(DIR *folder) { return next_entry(folder); }
long telldir(DIR *folder) { return folder->position; }
void seekdir(DIR *folder, long position) { folder->position = position; }

void rewinddir(DIR *folder) {
    free(folder->listing);
    if (!(folder->listing = __fetch(SERVICE_LIST, folder->path, &folder->size)))
        folder->size = 0;
    folder->position = 0;
}

int closedir(DIR *folder) {
    if (!folder) {
        errno = EINVAL;
        return -1;
    }
    release(folder);
    return 0;
}

int alphasort(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

/* Copies the wanted entries into `list`. Returns their number, or -1 if memory runs out. */
static int collect(DIR *folder, struct dirent **list, int (*is_wanted)(const struct dirent *)) {
    int count = 0;
    for (struct dirent *entry; (entry = next_entry(folder));) {
        if (is_wanted && !is_wanted(entry))
            continue;
        if (!(list[count] = malloc(sizeof *entry))) {
            while (count--)
                free(list[count]);
            return -1;
        }
        *list[count++] = *entry;
    }
    return count;
}

int scandir(const char *path, struct dirent ***result, int (*is_wanted)(const struct dirent *),
            int (*compare)(const struct dirent **, const struct dirent **)) {
    DIR folder = {0};
    if (!(folder.listing = __fetch(SERVICE_LIST, path, &folder.size)))
        return -1;
    /* No record is shorter than that of a name of one letter. */
    struct dirent **list = malloc(folder.size / (NAME + 2) * sizeof *list);
    int count = list ? collect(&folder, list, is_wanted) : -1;
    free(folder.listing);
    if (count <= 0)
        free(list);
    else if (compare)
        qsort(list, count, sizeof *list, (int (*)(const void *, const void *))compare);
    if (count >= 0)
        *result = count ? list : NULL;
    return count;
}
