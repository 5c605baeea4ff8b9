/* POSIX's and GNU's other names for what ISO C has. With one thread, no stream has a lock. */
#include <stdio.h>

int fseeko(FILE *stream, off_t offset, int origin) { return fseek(stream, offset, origin); }
off_t ftello(FILE *stream) { return ftell(stream); }
void setlinebuf(FILE *stream) { setvbuf(stream, NULL, _IOLBF, 0); }

int getc_unlocked(FILE *stream) { return getc(stream); }
int getchar_unlocked(void) { return getchar(); }
int putc_unlocked(int c, FILE *stream) { return putc(c, stream); }
int putchar_unlocked(int c) { return putchar(c); }
char *fgets_unlocked(char *line, int size, FILE *stream) { return fgets(line, size, stream); }
int fputs_unlocked(const char *text, FILE *stream) { return fputs(text, stream); }

size_t fread_unlocked(void *data, size_t size, size_t count, FILE *stream) {
    return fread(data, size, count, stream);
}

size_t fwrite_unlocked(const void *data, size_t size, size_t count, FILE *stream) {
    return fwrite(data, size, count, stream);
}
