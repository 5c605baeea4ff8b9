/* The operating system that SQLITE_OS_OTHER asks for: files are blocks of memory, for one
   connection at a time, and neither the clock nor the random bytes vary. */
#include <stdlib.h>
#include <string.h>

#include "sqlite3.h"

enum { MAX_FILES = 16, MAX_NAME = 64 };

struct contents {
    int exists;
    char name[MAX_NAME]; /* Empty for a temporary file. */
    char *bytes;
    size_t size;
};

struct handle {
    sqlite3_file base;
    struct contents *contents;
};

static struct contents files[MAX_FILES];

static struct contents *contents_of(sqlite3_file *file) {
    return ((struct handle *)file)->contents;
}

static struct contents *find(const char *name) {
    for (int i = 0; name && i < MAX_FILES; i++)
        if (files[i].exists && strcmp(files[i].name, name) == 0)
            return &files[i];
    return NULL;
}

static struct contents *create(const char *name) {
    for (int i = 0; i < MAX_FILES; i++)
        if (!files[i].exists) {
            files[i].exists = 1;
            strcpy(files[i].name, name ? name : "");
            return &files[i];
        }
    return NULL;
}

static void discard(struct contents *contents) {
    free(contents->bytes);
    *contents = (struct contents){0};
}

static int file_close(sqlite3_file *file) {
    if (!contents_of(file)->name[0])
        discard(contents_of(file));
    return SQLITE_OK;
}

static int file_read(sqlite3_file *file, void *buffer, int size, sqlite3_int64 offset) {
    struct contents *contents = contents_of(file);
    sqlite3_int64 left = (sqlite3_int64)contents->size - offset;
    if (left < size)
        memset(buffer, 0, size);
    if (left > 0)
        memcpy(buffer, contents->bytes + offset, left < size ? left : size);
    return left < size ? SQLITE_IOERR_SHORT_READ : SQLITE_OK;
}

static int file_write(sqlite3_file *file, const void *buffer, int size, sqlite3_int64 offset) {
    struct contents *contents = contents_of(file);
    size_t end = offset + size;
    if (end > contents->size) {
        char *bytes = realloc(contents->bytes, end);
        if (!bytes)
            return SQLITE_FULL;
        memset(bytes + contents->size, 0, end - contents->size);
        contents->bytes = bytes;
        contents->size = end;
    }
    memcpy(contents->bytes + offset, buffer, size);
    return SQLITE_OK;
}

static int file_truncate(sqlite3_file *file, sqlite3_int64 size) {
    if (size < (sqlite3_int64)contents_of(file)->size)
        contents_of(file)->size = size;
    return SQLITE_OK;
}

static int file_size(sqlite3_file *file, sqlite3_int64 *size) {
    *size = contents_of(file)->size;
    return SQLITE_OK;
}

static int file_is_reserved(sqlite3_file *file, int *reserved) {
    *reserved = 0;
    return SQLITE_OK;
}

static int file_succeed(sqlite3_file *file, int argument) { return SQLITE_OK; }
static int file_control(sqlite3_file *file, int operation, void *data) { return SQLITE_NOTFOUND; }
static int file_sector_size(sqlite3_file *file) { return 512; }
static int file_characteristics(sqlite3_file *file) { return 0; }

static const sqlite3_io_methods methods = {
    .iVersion = 1,
    .xClose = file_close,
    .xRead = file_read,
    .xWrite = file_write,
    .xTruncate = file_truncate,
    .xSync = file_succeed,
    .xFileSize = file_size,
    .xLock = file_succeed,
    .xUnlock = file_succeed,
    .xCheckReservedLock = file_is_reserved,
    .xFileControl = file_control,
    .xSectorSize = file_sector_size,
    .xDeviceCharacteristics = file_characteristics,
};

static int vfs_open(sqlite3_vfs *vfs, const char *name, sqlite3_file *file, int flags,
                    int *granted) {
    struct contents *contents = find(name);
    if (!contents && flags & SQLITE_OPEN_CREATE)
        contents = create(name);
    ((struct handle *)file)->contents = contents;
    file->pMethods = contents ? &methods : NULL;
    if (granted)
        *granted = flags;
    return contents ? SQLITE_OK : SQLITE_CANTOPEN;
}

static int vfs_delete(sqlite3_vfs *vfs, const char *name, int sync) {
    if (!find(name))
        return SQLITE_IOERR_DELETE_NOENT;
    discard(find(name));
    return SQLITE_OK;
}

static int vfs_access(sqlite3_vfs *vfs, const char *name, int flags, int *result) {
    *result = find(name) != NULL;
    return SQLITE_OK;
}

static int vfs_full_name(sqlite3_vfs *vfs, const char *name, int size, char *full) {
    sqlite3_snprintf(size, full, "%s", name);
    return SQLITE_OK;
}

static int vfs_random(sqlite3_vfs *vfs, int size, char *bytes) {
    memset(bytes, 0x5a, size);
    return size;
}

static int vfs_sleep(sqlite3_vfs *vfs, int microseconds) { return microseconds; }

static int vfs_time(sqlite3_vfs *vfs, double *julian_day) {
    *julian_day = 2451545.0;
    return SQLITE_OK;
}

int sqlite3_os_init(void) {
    static sqlite3_vfs vfs = {
        .iVersion = 1,
        .szOsFile = sizeof(struct handle),
        .mxPathname = MAX_NAME - sizeof "-journal",
        .zName = "memory",
        .xOpen = vfs_open,
        .xDelete = vfs_delete,
        .xAccess = vfs_access,
        .xFullPathname = vfs_full_name,
        .xRandomness = vfs_random,
        .xSleep = vfs_sleep,
        .xCurrentTime = vfs_time,
    };
    return sqlite3_vfs_register(&vfs, 1);
}

int sqlite3_os_end(void) { return SQLITE_OK; }
