/* POSIX: file descriptors, folders, the process, sleeping and command-line options. */
#pragma once
#include <sys/types.h>

#define STDIN_FILENO 0
#define STDOUT_FILENO 1
#define STDERR_FILENO 2
#define SEEK_SET 0
#define SEEK_CUR 1
#define SEEK_END 2

#define F_OK 0
#define X_OK 1
#define W_OK 2
#define R_OK 4

#define _SC_CLK_TCK 2
#define _SC_OPEN_MAX 4
#define _SC_PAGESIZE 30
#define _SC_PAGE_SIZE _SC_PAGESIZE
#define _SC_NPROCESSORS_CONF 83
#define _SC_NPROCESSORS_ONLN 84

int close(int);
off_t lseek(int, off_t, int);
ssize_t read(int, void *, size_t);
ssize_t write(int, const void *, size_t);
int unlink(const char *);
int isatty(int);
__YIELDING int ftruncate(int, off_t);
__YIELDING int fsync(int);

#ifndef access
__YIELDING int access(const char *, int);
#endif
__YIELDING int chdir(const char *);
__YIELDING char *getcwd(char *, size_t);
__YIELDING int rmdir(const char *);

#ifndef getpid
__YIELDING int getpid(void);
#endif
__YIELDING int getppid(void);
__YIELDING unsigned getuid(void);
__YIELDING unsigned geteuid(void);
__YIELDING unsigned getgid(void);
__YIELDING unsigned getegid(void);
__YIELDING int getpagesize(void);
__YIELDING long sysconf(int);

_Noreturn void _exit(int);
unsigned sleep(unsigned);
int usleep(unsigned);

extern char *optarg;
extern int optind, opterr, optopt;
/* As with glibc, a program that asks for POSIX alone gets options only before the first operand. */
#if defined _POSIX_C_SOURCE && !defined _GNU_SOURCE && !defined __GETOPT_H
int getopt(int, char *const[], const char *) __asm__("__posix_getopt");
#else
int getopt(int, char *const[], const char *);
#endif
