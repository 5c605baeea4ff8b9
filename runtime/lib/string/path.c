/* The last part of a path, and what comes before it. Slashes at the end do not count. */
#include <libgen.h>
#include <string.h>

/* Goes back from `end` over slashes, or over other characters. */
static char *back_over(char *path, char *end, int slashes) {
    while (end > path && (end[-1] == '/') == slashes)
        end--;
    return end;
}

char *basename(char *path) {
    if (!path || !*path)
        return ".";
    char *end = back_over(path, path + strlen(path), 1);
    if (end == path)
        return "/";
    if (*end)
        *end = 0;
    return back_over(path, end, 0);
}

char *dirname(char *path) {
    if (!path)
        return ".";
    char *last = back_over(path, back_over(path, path + strlen(path), 1), 0);
    char *end = back_over(path, last, 1);
    if (end == path)
        return *path == '/' ? "/" : ".";
    *end = 0;
    return path;
}
