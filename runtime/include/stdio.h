/* C11 7.21: input and output. */
#pragma once
#include <internal/common.h>

#ifndef __FILE_DEFINED
#define __FILE_DEFINED
typedef struct __file FILE;
#endif
typedef struct {
    long __offset;
} fpos_t;

#define EOF (-1)
#define BUFSIZ 4096
#define FOPEN_MAX 16
#define FILENAME_MAX 4096
#define L_tmpnam 16
#define TMP_MAX 1000000
#define _IOFBF 0
#define _IOLBF 1
#define _IONBF 2
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2

extern FILE __stdin, __stdout, __stderr;
#define stdin (&__stdin)
#define stdout (&__stdout)
#define stderr (&__stderr)

int remove(const char *);
int rename(const char *, const char *);
FILE *tmpfile(void);
char *tmpnam(char *);

int fclose(FILE *);
int fflush(FILE *);
FILE *fopen(const char *, const char *);
FILE *freopen(const char *, const char *, FILE *);
void setbuf(FILE *, char *);
int setvbuf(FILE *, char *, int, size_t);

int printf(const char *, ...) __attribute__((__format__(__printf__, 1, 2)));
int fprintf(FILE *, const char *, ...) __attribute__((__format__(__printf__, 2, 3)));
int sprintf(char *, const char *, ...) __attribute__((__format__(__printf__, 2, 3)));
int snprintf(char *, size_t, const char *, ...) __attribute__((__format__(__printf__, 3, 4)));
int vprintf(const char *, __builtin_va_list);
int vfprintf(FILE *, const char *, __builtin_va_list);
int vsprintf(char *, const char *, __builtin_va_list);
int vsnprintf(char *, size_t, const char *, __builtin_va_list);

int scanf(const char *, ...) __IN_C23(scanf) __attribute__((__format__(__scanf__, 1, 2)));
int fscanf(FILE *, const char *, ...) __IN_C23(fscanf)
    __attribute__((__format__(__scanf__, 2, 3)));
int sscanf(const char *, const char *, ...) __IN_C23(sscanf)
    __attribute__((__format__(__scanf__, 2, 3)));
int vscanf(const char *, __builtin_va_list) __IN_C23(vscanf);
int vfscanf(FILE *, const char *, __builtin_va_list) __IN_C23(vfscanf);
int vsscanf(const char *, const char *, __builtin_va_list) __IN_C23(vsscanf);

int fgetc(FILE *);
char *fgets(char *, int, FILE *);
int fputc(int, FILE *);
int fputs(const char *, FILE *);
int getc(FILE *);
int getchar(void);
int putc(int, FILE *);
int putchar(int);
int puts(const char *);
int ungetc(int, FILE *);
size_t fread(void *, size_t, size_t, FILE *);
size_t fwrite(const void *, size_t, size_t, FILE *);

int fgetpos(FILE *, fpos_t *);
int fseek(FILE *, long, int);
int fsetpos(FILE *, const fpos_t *);
long ftell(FILE *);
void rewind(FILE *);

void clearerr(FILE *);
int feof(FILE *);
int ferror(FILE *);
void perror(const char *);

#if !defined __STDC_VERSION__ || __STDC_VERSION__ < 201112L
char *gets(char *);
#endif

#ifdef __POSIX_VISIBLE
#include <sys/types.h>
FILE *fdopen(int, const char *);
int fileno(FILE *);
ssize_t getdelim(char **, size_t *, int, FILE *);
ssize_t getline(char **, size_t *, FILE *);
__YIELDING int asprintf(char **, const char *, ...) __attribute__((__format__(__printf__, 2, 3)));
__YIELDING int vasprintf(char **, const char *, __builtin_va_list);
#ifndef dprintf
__YIELDING int dprintf(int, const char *, ...) __attribute__((__format__(__printf__, 2, 3)));
#endif
__YIELDING int vdprintf(int, const char *, __builtin_va_list);
__YIELDING int fseeko(FILE *, off_t, int);
__YIELDING off_t ftello(FILE *);
__YIELDING void setlinebuf(FILE *);
__YIELDING int getc_unlocked(FILE *);
__YIELDING int getchar_unlocked(void);
__YIELDING int putc_unlocked(int, FILE *);
__YIELDING int putchar_unlocked(int);
__YIELDING char *fgets_unlocked(char *, int, FILE *);
__YIELDING int fputs_unlocked(const char *, FILE *);
__YIELDING size_t fread_unlocked(void *, size_t, size_t, FILE *);
__YIELDING size_t fwrite_unlocked(const void *, size_t, size_t, FILE *);
#endif
