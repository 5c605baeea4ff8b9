/* POSIX: the time in microseconds. */
#pragma once
#include <sys/types.h>
#include <time.h>

struct timeval {
    time_t tv_sec;
    long tv_usec;
};

struct __YIELDING timezone {
    int tz_minuteswest, tz_dsttime;
};

int gettimeofday(struct timeval *, void *);

#if !defined timeradd && !defined timersub
__YIELDING void timeradd(const struct timeval *, const struct timeval *, struct timeval *);
__YIELDING void timersub(const struct timeval *, const struct timeval *, struct timeval *);
#endif
