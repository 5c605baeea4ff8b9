/* An older POSIX: the time in milliseconds. */
#pragma once
#include <time.h>

struct timeb {
    time_t time;
    unsigned short millitm;
    short timezone, dstflag;
};

int ftime(struct timeb *);
