/* POSIX: file descriptors, sleeping and command-line options. */
#pragma once
#include <sys/types.h>

#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2

int close(int);
off_t lseek(int, off_t, int);
ssize_t read(int, void *, size_t);
ssize_t write(int, const void *, size_t);
int unlink(const char *);
int isatty(int);

_Noreturn void _exit(int);
unsigned sleep(unsigned);
int usleep(unsigned);

extern char *optarg;
extern int optind, opterr, optopt;
int getopt(int, char *const[], const char *);
