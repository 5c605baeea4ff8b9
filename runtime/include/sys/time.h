/* POSIX: the time in microseconds. */
#pragma once
#include <time.h>

__YIELDING typedef long suseconds_t;

struct timeval {
    time_t tv_sec;
    long tv_usec;
};

struct __YIELDING timezone {
    int tz_minuteswest, tz_dsttime;
};

int gettimeofday(struct timeval *, void *);
__YIELDING void timeradd(const struct timeval *, const struct timeval *, struct timeval *);
__YIELDING void timersub(const struct timeval *, const struct timeval *, struct timeval *);

#ifndef timercmp
#define timerisset(t) ((t)->tv_sec || (t)->tv_usec)
#define timerclear(t) ((t)->tv_sec = (t)->tv_usec = 0)
#define timercmp(a, b, op)                                                                         \
    ((a)->tv_sec == (b)->tv_sec ? (a)->tv_usec op (b)->tv_usec : (a)->tv_sec op (b)->tv_sec)
#endif
