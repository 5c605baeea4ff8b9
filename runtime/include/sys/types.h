/* POSIX: the types of the other headers, and BSD's short names. */
#pragma once
#include <internal/common.h>

typedef int ssize_t;
typedef long off_t;
typedef unsigned mode_t;

__YIELDING typedef int pid_t;
__YIELDING typedef unsigned uid_t, gid_t, id_t, nlink_t, useconds_t;
__YIELDING typedef unsigned long ino_t;
__YIELDING typedef unsigned long long dev_t;
__YIELDING typedef long blkcnt_t, blksize_t, clock_t, suseconds_t;
__YIELDING typedef long long time_t;

__YIELDING typedef char *caddr_t;
__YIELDING typedef unsigned char u_char, u_int8_t;
__YIELDING typedef unsigned short u_short, u_int16_t;
__YIELDING typedef unsigned int u_int, u_int32_t;
__YIELDING typedef unsigned long u_long;
__YIELDING typedef unsigned long long u_int64_t;
#if !defined ushort && !defined uint && !defined ulong
__YIELDING typedef unsigned short ushort;
__YIELDING typedef unsigned int uint;
__YIELDING typedef unsigned long ulong;
#endif
