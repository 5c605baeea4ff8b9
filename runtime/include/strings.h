/* POSIX: comparison that ignores letter case. */
#pragma once
#include <internal/common.h>

int strcasecmp(const char *, const char *);
int strncasecmp(const char *, const char *, size_t);
