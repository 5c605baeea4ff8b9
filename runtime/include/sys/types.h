/* POSIX: the types of <unistd.h> and <fcntl.h>. */
#pragma once
#include <internal/common.h>

typedef int ssize_t;
typedef long off_t;
typedef unsigned mode_t;
