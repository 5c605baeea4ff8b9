/* POSIX: reading a line of any length into a buffer that grows. */
#include <internal/stream.h>
#include <stdlib.h>

static ssize_t read_until(char **line, size_t *capacity, int delimiter, FILE *stream) {
    size_t length = 0;
    if (!*line)
        *capacity = 0;
    for (int c = EOF; c != (unsigned char)delimiter && (c = fgetc(stream)) != EOF;) {
        if (length + 2 > *capacity) {
            size_t larger = 2 * length + 128;
            char *moved = realloc(*line, larger);
            if (!moved) {
                stream->flags |= FAILED;
                return -1;
            }
            *line = moved;
            *capacity = larger;
        }
        (*line)[length++] = c;
    }
    if (length == 0)
        return -1;
    (*line)[length] = 0;
    return length;
}

ssize_t getdelim(char **line, size_t *capacity, int delimiter, FILE *stream) {
    return read_until(line, capacity, delimiter, stream);
}

ssize_t getline(char **line, size_t *capacity, FILE *stream) {
    return read_until(line, capacity, '\n', stream);
}
