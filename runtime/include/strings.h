/* POSIX: comparison that ignores letter case, and what remains of BSD's string functions. */
#pragma once
#include <internal/common.h>

int bcmp(const void *, const void *, size_t);
void bcopy(const void *, void *, size_t);
void bzero(void *, size_t);
int ffs(int);
int strcasecmp(const char *, const char *);
int strncasecmp(const char *, const char *, size_t);
__YIELDING int ffsl(long);
__YIELDING int ffsll(long long);
#ifndef index
__YIELDING char *index(const char *, int);
#endif
#ifndef rindex
__YIELDING char *rindex(const char *, int);
#endif
