/* C11 7.24: strings and memory. */
#pragma once
#include <internal/common.h>

void *memcpy(void *, const void *, size_t);
void *memmove(void *, const void *, size_t);
void *memset(void *, int, size_t);
int memcmp(const void *, const void *, size_t);
void *memchr(const void *, int, size_t);

size_t strlen(const char *);
char *strcpy(char *, const char *);
char *strncpy(char *, const char *, size_t);
char *strcat(char *, const char *);
char *strncat(char *, const char *, size_t);
int strcmp(const char *, const char *);
int strncmp(const char *, const char *, size_t);
int strcoll(const char *, const char *);
size_t strxfrm(char *, const char *, size_t);
char *strchr(const char *, int);
char *strrchr(const char *, int);
size_t strspn(const char *, const char *);
size_t strcspn(const char *, const char *);
char *strpbrk(const char *, const char *);
char *strstr(const char *, const char *);
char *strtok(char *, const char *);
char *strerror(int);

#ifdef __POSIX_OR_C23
char *strdup(const char *);
char *strndup(const char *, size_t);
__YIELDING void *memccpy(void *, const void *, int, size_t);
__YIELDING void *memset_explicit(void *, int, size_t);
#endif

#ifdef __POSIX_VISIBLE
#include <strings.h>
char *stpcpy(char *, const char *);
size_t strnlen(const char *, size_t);
char *strsep(char **, const char *);
char *strtok_r(char *, const char *, char **);
__YIELDING void explicit_bzero(void *, size_t);
__YIELDING void *memmem(const void *, size_t, const void *, size_t);
__YIELDING void *memrchr(const void *, int, size_t);
__YIELDING char *stpncpy(char *, const char *, size_t);
__YIELDING char *strcasestr(const char *, const char *);
__YIELDING char *strchrnul(const char *, int);
#ifndef strlcat
__YIELDING size_t strlcat(char *, const char *, size_t);
#endif
#ifndef strlcpy
__YIELDING size_t strlcpy(char *, const char *, size_t);
#endif
#ifndef mempcpy
__YIELDING void *mempcpy(void *, const void *, size_t);
#endif
#endif
